## The list of endpoints

endpoints-about = URL-osoitteet, joihin tapahtumasi lähetetään.
endpoints-new = Uusi päätepiste
endpoints-none-yet = Ei vielä päätepisteitä
endpoints-none-yet-advice = Päätepiste on palvelimesi URL-osoite, johon lähetämme valitsemasi tapahtumat.
endpoints-endpoint = Päätepiste
endpoints-events = Tapahtumat
endpoints-status = Tila
endpoints-created = Luotu
endpoints-failing = Häiriö
endpoints-lacks-capability = tältä istunnolta puuttuu oikeus { $capability }

## One endpoint

endpoints-latest-deliveries = Uusimmat toimitukset
endpoints-view-all = Näytä kaikki
endpoints-send-test = Lähetä testi
endpoints-pause = Keskeytä
endpoints-edit = Muokkaa
endpoints-settings = Asetukset
endpoints-id = Tunnus
endpoints-copy-id = Kopioi päätepisteen tunnus
endpoints-svix-id = Tunnus Svixin API:ssa
endpoints-copy-svix-id = Kopioi päätepisteen tunnus Svixin API:ssa
endpoints-api-id = API-tunnus
endpoints-copy-api-id = Kopioi päätepisteen API-tunnus
endpoints-uid = UID
endpoints-format = Muoto
endpoints-format-bare = Pelkkä sisältö ja otsakkeet, joiden alussa on { $prefix }
endpoints-secret = Salaisuus
endpoints-show-secret = Näytä salaisuus
endpoints-channels = Kanavat
endpoints-watch = Seuranta
endpoints-filter = Suodatin
endpoints-none = Ei ole
endpoints-headers = Otsakkeet
endpoints-rate-limit = Nopeusrajoitus
endpoints-per-second = { $count } sekunnissa
endpoints-metadata = Metatiedot
endpoints-replies = Vastaukset
endpoints-replies-all = Säilytetään kaikista yrityksistä
endpoints-replies-none = Ei säilytetä
endpoints-replies-failed = Säilytetään epäonnistuneista yrityksistä
endpoints-old-secret = Vanha salaisuus
endpoints-stops-signing = Poistuu käytöstä { $when }

## Managing it

endpoints-manage = Hallinta
endpoints-signing-secret = Allekirjoitussalaisuus
endpoints-rotate-about = Luo uusi ja ota se käyttöön, kun olet valmis.
endpoints-rotate = Vaihda
endpoints-example = Esimerkkitapahtuma
endpoints-example-about = Kokeile vastaanotintasi yhdellä tyypillä.
endpoints-choose = Valitse
endpoints-recovery = Palautus
endpoints-recovery-about = Lähetä epäonnistuneet ja väliin jääneet tapahtumat uudelleen.
endpoints-recover = Palauta
endpoints-replay = Uudelleenlähetys
endpoints-replay-about = Lähetä jakson tapahtumat uudelleen, myös jo toimitetut.
endpoints-replay-button = Lähetä
endpoints-deletion = Poistaminen
endpoints-deletion-about = Aiemmat toimitukset jäävät nähtäville.
endpoints-delete = Poista
endpoints-delete-question = Poistetaanko tämä päätepiste?
endpoints-delete-warning = Osoitteeseen { $url } ei enää lähetetä mitään, ja sen salaisuus poistetaan. Tätä ei voi kumota.
endpoints-delete-or-pause = Jos haluat pysäyttää toimitukset hetkeksi ja säilyttää jonon, keskeytä päätepiste poistamisen sijaan.
endpoints-delete-confirm = Poista päätepiste

## Incidents and other trouble

endpoints-latest-incidents = Uusimmat häiriöt
endpoints-failures = Virheitä
endpoints-opened = Alkoi { $opened }
endpoints-opened-resolved = Alkoi { $opened }, päättyi { $resolved }
endpoints-open = Avoin
endpoints-acknowledged = Kuitattu
endpoints-resolved = Päättynyt
endpoints-incident-open = Häiriö on käynnissä
endpoints-incident-unresolved = Kuitattu häiriö ei ole vielä päättynyt
endpoints-incident-began = Se alkoi { $when }.
endpoints-acknowledge = Kuittaa
endpoints-acknowledge-hint = Lopettaa päivittäiset muistutukset
endpoints-cooling = Tauko virheiden jälkeen
endpoints-cooling-about = Toimitukset odottavat eivätkä kuluta yrityksiä.
endpoints-cooling-until = Yhtä yritetään uudelleen { $when }.
endpoints-cooling-over = Vuorossa oleva lähtee ensin, ja jos se onnistuu, loputkin lähtevät.
endpoints-resume = Jatka
endpoints-resume-now = Jatka nyt
endpoints-paused = Tämä päätepiste on keskeytetty
endpoints-paused-about = Jonossa olevat toimitukset odottavat. Uudet tapahtumat ohitetaan, ja ne voi palauttaa seitsemän päivän ajan.
endpoints-disabled = Tämä päätepiste on poistettu käytöstä
endpoints-disabled-unsafe = Sen palvelinnimi osoittaa yksityiseen osoitteeseen. Korjaa se ja jatka sitten toimituksia.
endpoints-disabled-failures = Liian monta yritystä epäonnistui peräkkäin. Korjaa vastaanotin ja jatka sitten toimituksia.
endpoints-suspended = Tämä päätepiste on jäädytetty
endpoints-suspended-expired = Sopimus on päättynyt. Toistaiseksi mitään ei lähetetä.
endpoints-suspended-expired-or-over = Sopimus on päättynyt, tai seurattavia kohteita on enemmän kuin se sallii. Toistaiseksi mitään ei lähetetä.
endpoints-see-usage = Katso käyttö

## Creating and editing

endpoints-new-about = Se saa tästä lähtien julkaistavat tapahtumat.
endpoints-create = Luo päätepiste
endpoints-edit-title = Muokkaa päätepistettä
endpoints-save = Tallenna
endpoints-save-anyway = Tallenna ja peru jono
endpoints-not-saved = Ei vielä tallennettu: tämä muutos peruu jonon
endpoints-reroute-warning = Uusi URL-osoite, suodatin tai tapahtumavalinta peruu kaiken jonossa olevan, eikä jo epäonnistuneita toimituksia voi enää yrittää uudelleen. Perutut voi lähettää uudelleen palautuksella.
endpoints-headers-stay = Omat otsakkeet eivät siirry päätepisteen mukana toiselle palvelimelle. Jos haluat säilyttää ne, anna ne alla uudelleen.
endpoints-url = URL-osoite
endpoints-url-hint = Julkinen HTTPS-osoite. Uudelleenohjauksia ei seurata.
endpoints-description = Kuvaus
endpoints-description-hint = Valinnainen. Näkyy päätepisteen nimenä tässä hallintapaneelissa.
endpoints-channels-hint = Valinnainen. Jos annat kanavia, päätepiste saa vain tapahtumat, joilla on jokin niistä.
endpoints-wildcards = Jokerimerkit
endpoints-wildcards-hint = Valinnainen. Kukin kattaa kaikki samalla tavalla alkavat tyypit, myös tulevat.
endpoints-choose-an-event = valitse vähintään yksi tapahtuma
endpoints-keep-all-replies = Säilytä palvelimeni vastaukset myös onnistuneisiin yrityksiin
endpoints-keep-failed-replies = Säilytä palvelimeni vastaukset epäonnistuneisiin yrityksiin
endpoints-keep-replies-hint = Kustakin tallennetaan salattuna ensimmäiset 4 KiB, ja ne näkyvät kaikille, jotka näkevät toimitukset.
endpoints-more = Suodatin, nopeusrajoitus ja otsakkeet
endpoints-more-with-secret = Suodatin, nopeusrajoitus, otsakkeet ja salaisuus
endpoints-filter-hint = CEL-lauseke, jossa voi käyttää kenttiä event.type ja event.data. Vain ehdon täyttävät tapahtumat lähetetään.
endpoints-no-limit = Ei rajoitusta
endpoints-rate-limit-hint = Pyyntöjä sekunnissa. Loput odottavat vuoroaan eivätkä kuluta yrityksiä.
endpoints-rate-limit-invalid = anna kokonaisluku väliltä 1–10 000 tai jätä kenttä tyhjäksi
endpoints-custom-headers = Omat otsakkeet
endpoints-headers-hint = Yksi kullekin riville, enintään 20. Arvot tallennetaan salattuina, eikä niitä näytetä enää.
endpoints-headers-set = Nyt käytössä: { $names }. Säilytä ne jättämällä kenttä tyhjäksi tai anna kaikki otsakkeet uudelleen.
endpoints-drop-headers = Poista nykyiset otsakkeet
endpoints-header-needs-colon = riviltä { $line } puuttuu kaksoispiste nimen ja arvon välistä
endpoints-header-twice = otsake { $name } on annettu kahdesti
endpoints-existing-secret = Nykyinen salaisuus
endpoints-existing-secret-hint = Siirrytkö toiselta lähettäjältä? Anna salaisuus, jota vastaanottimesi käyttää. Muuten luomme uuden.

## Secrets

endpoints-secret-title = Allekirjoitussalaisuus
endpoints-copy-secret = Kopioi salaisuus
endpoints-copy-secret-now = Kopioi se nyt. Sitä ei näytetä enää, kun poistut tältä sivulta.
endpoints-back = Takaisin päätepisteeseen
endpoints-ready = Päätepisteesi on valmis
endpoints-secret-imported = Toimitukset allekirjoitetaan antamallasi salaisuudella, joten vastaanotinta ei tarvitse muuttaa.
endpoints-todo-verify = Varmenna jokaisen pyynnön käsittelemätön runko salaisuudella. Käytä mitä tahansa Standard Webhooks -kirjastoa.
endpoints-todo-verify-svix = Varmenna jokaisen pyynnön käsittelemätön runko salaisuudella. Käytä Svix-kirjastoa tai mitä tahansa Standard Webhooks -kirjastoa.
endpoints-todo-answer = Vastaa 2xx-tilakoodilla 15 sekunnin kuluessa.
endpoints-todo-remember-field = Tallenna rungon kenttä { $name }, sillä sama tapahtuma voi saapua kahdesti.
endpoints-todo-remember-header = Tallenna otsake { $name }, sillä sama tapahtuma voi saapua kahdesti.
endpoints-go-to = Siirry päätepisteeseen
endpoints-rotation = Vaihda salaisuus
endpoints-rotation-about = Vanhalla salaisuudella allekirjoitetaan, kunnes otat tämän käyttöön.
endpoints-rotation-accept = Määritä vastaanottimesi hyväksymään sekä vanha että tämä salaisuus.
endpoints-rotation-activate = Ota se käyttöön tässä tai päätepisteen sivulla. Se vanhenee { $when }.
endpoints-rotation-remove = Poista vanha salaisuus vastaanottimesta minuutin kuluttua.
endpoints-rotation-shortcut = Jos vastaanottimesi varmentaa otsakkeen { $header }, kuten Standard Webhooks -kirjastot tekevät, voit aloittaa käyttöönotosta: otsakkeessa on vielä 24 tunnin ajan myös vanhan salaisuuden allekirjoitus.
endpoints-activate = Ota uusi salaisuus käyttöön
endpoints-discard = Hylkää
endpoints-later = Myöhemmin
endpoints-secret-waiting = Uusi salaisuus odottaa
endpoints-secret-waiting-about = Sillä ei vielä allekirjoiteta mitään. Ota se käyttöön, kun vastaanottimesi hyväksyy sen. Se vanhenee { $when }.

## Sending an example

endpoints-example-title = Lähetä esimerkki
endpoints-example-is-signed = Se allekirjoitetaan kuten oikea tapahtuma, eikä vastaanottimesi erota sitä oikeasta.
endpoints-no-examples = Millään tämän päätepisteen vastaanottamista tyypeistä ei ole esimerkkiä. Pyydä sellainen palveluntarjoajalta.
endpoints-send = Lähetä
endpoints-send-type = Lähetä { $name }

## Recovery and replay

endpoints-is-back = Tämä päätepiste toimii taas
endpoints-trouble-began = Ongelmat alkoivat { $when }.
endpoints-may-have-missed = Sen jälkeisiä tapahtumia on voitu ohittaa tai perua.
endpoints-some-failed = Osa toimituksista epäonnistui lopullisesti.
endpoints-recovery-sends = Palautus lähettää ne nyt, eikä mitään lähetetä kahdesti.
endpoints-recover-missed = Palauta väliin jääneet
endpoints-recovery-title = Palauta toimituksia
endpoints-recovery-is-safe = Vaikka teet palautuksen kahdesti, mitään ei lisätä jonoon kahdesti.
endpoints-what-to-send = Mitä lähetetään
endpoints-failed-deliveries = Epäonnistuneet toimitukset
endpoints-failed-deliveries-about = Kutakin yritetään uudelleen päätepisteen nykyiseen osoitteeseen.
endpoints-missed-events = Väliin jääneet tapahtumat
endpoints-missed-events-about = Ohitettu päätepisteen ollessa keskeytetty tai pois käytöstä, tai peruttu sen muutoksen vuoksi.
endpoints-from = Alkaen ({ $zone })
endpoints-until = Asti ({ $zone })
endpoints-recovery-from-hint = Enintään seitsemän päivää taaksepäin.
endpoints-until-hint = Valinnainen. Tyhjä tarkoittaa tähän hetkeen asti.
endpoints-give-a-past-time = anna mennyt ajankohta
endpoints-give-a-time = anna päivämäärä ja kellonaika
endpoints-start-recovery = Aloita palautus
endpoints-replay-title = Lähetä tapahtumia uudelleen
endpoints-replay-warning = Jokainen tämän jakson tapahtuma, jonka päätepiste nykyisin ottaa vastaan, lähetetään uudelleen, { $emphasis }.
endpoints-replay-warning-emphasis = vaikka se olisi jo toimitettu
endpoints-replay-or-recover = Jos haluat lähettää vain sen, mikä ei tullut perille, { $link }.
endpoints-replay-or-recover-link = käytä palautusta
endpoints-replay-from-hint = Niin kauas taaksepäin kuin toimituksia säilytetään.
endpoints-replay-types = Vain nämä tapahtumatyypit
endpoints-replay-types-hint = Valinnainen. Nimiä tai jokerihakuja välilyönnein tai pilkuin eroteltuina.
endpoints-start-replay = Aloita uudelleenlähetys

## How far either has come

endpoints-running = Käynnissä
endpoints-running-about = Se jatkuu, vaikka poistut tältä sivulta.
endpoints-not-all-sent = Kaikkia ei lähetetty
endpoints-unsent = { $count } { $count ->
    [one] tapahtuma
   *[other] tapahtumaa
} jäi lähettämättä uudelleen.
endpoints-done = Valmis
endpoints-nothing-to-send = Jaksolla ei ollut mitään lähetettävää.
endpoints-being-sent = Jonoon lisätyt lähetetään kuten muutkin toimitukset.
endpoints-queued = Lisätty jonoon
endpoints-queued-about = Uudelleen käynnistetyt toimitukset
endpoints-skipped = Ohitettu
endpoints-skipped-about = Päätepiste ei ota niitä vastaan, tai niitä ei voi enää lähettää
endpoints-see-deliveries = Katso toimitukset
endpoints-refresh = Päivitä

## Why an event did not arrive

endpoints-why = Miksi en saanut tätä?
endpoints-why-about = Tapahtuman saapumishetken tilanteen mukaan.
endpoints-event-id = Tapahtuman tunnus
endpoints-explain = Selitä
endpoints-why-hint = Anna palveluntarjoajalta saamasi tapahtuman tunnus.
endpoints-why-hint-with-history = Anna tapahtuman tunnus historiasta tai palveluntarjoajalta. Kysyminen on maksutonta.
endpoints-give-whole-id = anna tapahtuman koko tunnus, jonka alussa on evt_
endpoints-no-such-event = tapahtumaa ei löydy; tunnuksessa voi olla kirjoitusvirhe, tai tapahtuma on niin vanha, ettei sitä enää säilytetä
endpoints-open-delivery = Avaa toimitus
endpoints-see-watch = Katso seuranta
endpoints-see-endpoint = Katso päätepiste
endpoints-why-queued = Se lisättiin jonoon
endpoints-why-early = Se tuli liian aikaisin
endpoints-why-early-detail = Tapahtuma otettiin vastaan ennen tämän päätepisteen luomista.
endpoints-why-not-chosen = Se ei kuulu valittuihin tapahtumiin
endpoints-why-no-item = Mikään kohde ei vastannut sitä
endpoints-why-no-item-remedy = Lisää sitä vastaava kohde, niin saat tällaiset tapahtumat jatkossa.
endpoints-why-filtered = Suodatin jätti sen pois
endpoints-why-filtered-remedy = Muuta suodatinta, niin saat tällaiset tapahtumat jatkossa.
endpoints-why-paused = Päätepiste oli keskeytetty
endpoints-why-disabled = Päätepiste oli pois käytöstä
endpoints-why-suspended = Työtila oli jäädytetty
endpoints-why-suspended-detail = Sopimus oli päättynyt. Tällaisia tapahtumia ei lähetetä jälkikäteen.
endpoints-why-suspended-remedy = Yleiskatsauksesta näet, milloin ja miksi.
endpoints-why-deleted = Päätepiste oli poistettu
endpoints-why-erased = Sisältö on poistettu
endpoints-why-not-sent = Sitä ei lähetetty kenellekään

## Choosing event types

type-picker-all = Kaikki tapahtumat
type-picker-all-about = Myös tulevat tyypit, mutta ei häiriö- eikä päätepisteilmoituksia.
type-picker-prefix-about = Kaikki näin alkavat tyypit, myös tulevat.
type-picker-others = Muut
type-picker-notices = Ilmoitukset ja hälytykset
type-picker-endpoint-disabled = Päätepiste poistettiin käytöstä virheiden vuoksi.
type-picker-chosen = Jo valitut
type-picker-retired = Poistettu käytöstä: uusia tapahtumia ei tule.
type-picker-label = Hae tapahtumatyyppejä
type-picker-placeholder = Hae nimellä tai kuvauksella
type-picker-search = Hae
type-picker-failed = Haku epäonnistui. Yritä uudelleen tai lataa sivu uudelleen.
type-picker-no-match = Mikään tyyppi ei sisällä kaikkia näitä sanoja.
type-picker-found = { $count } { $count ->
    [one] tyyppi
   *[other] tyyppiä
}.
type-picker-first = Näytetään ensimmäiset { $shown } tyyppiä, yhteensä { $total }. Löydät loput haulla.
