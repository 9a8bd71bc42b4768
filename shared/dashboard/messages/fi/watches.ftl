## Watches and their items. $kinds names the kinds of item that the deployment offers.

watch-name = Nimi
watch-name-example-land = Tonttivaranto, Masovia
watch-name-example = Tärkeimmät
watch-name-hint = Valinnainen. Ilman nimeä seuranta nimetään ensimmäisen kohteensa mukaan.
watch-first-and-more = { $count ->
    [one] { $first } ja { $count } muu kohde
   *[other] { $first } ja { $count } muuta kohdetta
}
watch-parcel = Kiinteistö
watch-municipality = Kunta
watch-area = Alue
watch-key = Avain
watch-item-count = { $count ->
    [one] { $count } kohde
   *[other] { $count } kohdetta
}

## The list of watches

watch-new = Uusi seuranta
watches-about-places = Saat tiedon, kun jokin muuttuu seuraamissasi paikoissa.
watches-about-keys = Saat tiedon, kun seuraamillesi kohteille tapahtuu jotakin.
watches-none = Ei vielä seurantoja
watches-none-advice = { $kinds ->
    [land-areas-keys] Tuo kiinteistösi tai piirrä alue, niin saat webhookin, kun tapahtuma koskee niitä.
    [land-areas] Tuo kiinteistösi tai piirrä alue, niin saat webhookin, kun tapahtuma koskee niitä.
    [land-keys] Tuo kiinteistösi, niin saat webhookin, kun tapahtuma koskee niitä.
    [land] Tuo kiinteistösi, niin saat webhookin, kun tapahtuma koskee niitä.
    [areas-keys] Tuo avaimesi tai piirrä alue, niin saat webhookin, kun tapahtuma koskee niitä.
    [areas] Piirrä alue, niin saat webhookin, kun tapahtuma koskee sitä.
   *[keys] Tuo tai kirjoita avaimesi, niin saat webhookin, kun tapahtuma koskee niitä.
}
watches-watch = Seuranta
watches-status = Tila
watches-created = Luotu
watches-no-webhook = Ei webhookia
watches-silent-items = { $count ->
    [one] { $count } kohde ei voi saada osumia
   *[other] { $count } kohdetta ei voi saada osumia
}

## A watch's page

watch-undrawn = { $count ->
    [one] Ei kartalla, koska rajat puuttuvat: { $count } kohde.
   *[other] Ei kartalla, koska rajat puuttuvat: { $count } kohdetta.
}
watch-copy-id = Kopioi seurannan tunnus
watch-rename = Vaihda nimi
watch-pause = Keskeytä
watch-resume = Jatka
watch-delete = Poista
watch-area-label = Alueen nimike
watch-label = Nimike
watch-add-area = Lisää alue
watch-webhook = Webhook
watch-view-deliveries = Näytä toimitukset
watch-only-box = { $item }. Vain sitä ympäröivä suorakulmio on piirretty.
watch-match-note = { $date }. Osumat: { $items }.
watch-an-area = alue
watch-names-and-more = { $count ->
    [one] { $names } ja { $count } muu
   *[other] { $names } ja { $count } muuta
}
watch-matches = Viimeisimmät osumat
watch-matches-none = Ei osumia viime aikoina.
watch-matches-need-webhook = Osumat tallennetaan, kun seurannalla on webhook.
watch-matches-all = Näytä kaikki

## Its list of items

watch-items-range = { $first }–{ $last } / { $total }
watch-items-add = Lisää tai tuo kohteita
watch-items-none-found = Mikään kohde ei vastaa hakua.
watch-items-pages = Kohteiden sivut
watch-items-previous = Edellinen
watch-items-find-example = Tunnus tai nimike
watch-items-find-label = Etsi kohde
watch-items-find = Etsi
watch-items-show-all = Näytä kaikki kohteet
watch-items-item = Kohde
watch-items-events = Tapahtumat
watch-items-map = Kartta
watch-items-all-types = Kaikki tyypit
watch-items-remove = Poista
watch-items-remove-ticked = Poista valitut kohteet
watch-items-remove-one = Poista: { $item }
watch-items-silent = Ei voi saada osumia
watch-items-unreached = Ei koskaan osumia tyypeistä { $types }. Niissä ei ole mitään, mihin tällainen kohde voisi osua.

## What keeps a watch silent

watch-problem-unknown-place = Palveluntarjoajan kartalla ei ole tällaista paikkaa. Tunnuksessa voi olla kirjoitusvirhe, tai paikka on jaettu, yhdistetty tai numeroitu uudelleen. Selvitä nykyinen tunnus, lisää se ja poista tämä.
watch-problem-unreachable = Missään sen tapahtumatyypissä ei ole mitään, mihin tällainen kohde voisi osua. Lisää se uudelleen toisilla tyypeillä tai toisenlaisena kohteena ja poista tämä.
watch-silent = { $count ->
    [one] Tämän seurannan { $count } kohde ei voi saada osumia
   *[other] Tämän seurannan { $count } kohdetta ei voi saada osumia
}
watch-silent-named = { $count ->
    [one] Seurannan ”{ $name }” { $count } kohde ei voi saada osumia
   *[other] Seurannan ”{ $name }” { $count } kohdetta ei voi saada osumia
}
watch-silent-see = Näytä kohteet
watch-no-webhook = Tällä seurannalla ei ole webhookia
watch-no-webhook-named = Seurannalla ”{ $name }” ei ole webhookia
watch-no-webhook-detail = Mitään ei lähetetä, ennen kuin annat URL-osoitteen.
watch-add-webhook = Lisää webhook
watch-disabled = Tämän seurannan webhook on poistettu käytöstä
watch-disabled-named = Seurannan ”{ $name }” webhook on poistettu käytöstä
watch-disabled-detail = Mitään ei lähetetä, ennen kuin korjaat vastaanottimen ja jatkat lähetystä.
watch-disabled-look = Selvitä syy
watch-paused = Tämä seuranta on keskeytetty
watch-paused-named = Seuranta ”{ $name }” on keskeytetty
watch-paused-detail = Mitään ei lähetetä, ennen kuin jatkat sitä. Sen jälkeen voit palauttaa viimeisten seitsemän päivän tapahtumat.
watch-late = Osa palveluntarjoajan tiedoista on myöhässä
watch-late-type = Tyypin { $name } uudet tiedot ovat olleet myöhässä { $since } alkaen.
watch-late-advice = Muutokset lähetetään, kun tiedot saapuvat. Tarkista siihen asti virallinen lähde tai kysy palveluntarjoajalta.

## Changing or deleting a watch

watch-tick-first = valitse ensin poistettavat kohteet
watch-save = Tallenna
watch-rename-title = Vaihda seurannan nimi
watch-webhook-submit = Lisää webhook
watch-webhook-about = Se saa tapahtumat, jotka osuvat tästä lähtien.
watch-delete-title = Poistetaanko tämä seuranta?
watch-delete-warning = Sen kohteet ja webhook poistetaan, ja niiden paikat vapautuvat. Tätä ei voi perua.
watch-delete-or-pause = Jos haluat pysäyttää toimitukset hetkeksi ja säilyttää jonon, keskeytä seuranta poistamisen sijaan.
watch-delete-submit = Poista seuranta

## Adding items

watch-add-about = { $kinds ->
    [land-areas-keys] Tuo, piirrä tai kirjoita, mitä haluat seurata. Jokainen kiinteistö, kunta, avain ja alue on yksi kohde.
    [land-areas] Tuo, piirrä tai kirjoita, mitä haluat seurata. Jokainen kiinteistö, kunta ja alue on yksi kohde.
    [land-keys] Tuo tai kirjoita, mitä haluat seurata. Jokainen kiinteistö, kunta ja avain on yksi kohde.
    [land] Tuo tai kirjoita, mitä haluat seurata. Jokainen kiinteistö ja kunta on yksi kohde.
    [areas-keys] Tuo, piirrä tai kirjoita, mitä haluat seurata. Jokainen avain ja alue on yksi kohde.
    [areas] Piirrä tai lataa, mitä haluat seurata. Jokainen alue on yksi kohde.
   *[keys] Tuo tai kirjoita, mitä haluat seurata. Jokainen avain on yksi kohde.
}
watch-create = Luo seuranta
watch-add-title = Lisää kohteita
watch-add-submit = Lisää kohteet
watch-add-no-slot = Sopimuksessasi ei ole tilaa uudelle kohteelle
watch-add-no-slot-advice = Poista jokin kohde tai pyydä laajempaa sopimusta.
watch-add-see-usage = Näytä käyttö
watch-add-types-hint = Jos et valitse mitään, saat kaikki tyypit, myös tulevat.
watch-add-preview = Esikatsele rajat
watch-add-parcels = Kiinteistöt
watch-add-parcels-hint = Kiinteistöjen tunnukset, yksi kullekin riville.
watch-add-municipalities = Kunnat
watch-add-municipalities-hint = TERYT-koodit, yksi kullekin riville.
watch-add-keys = Avaimet
watch-add-keys-hint = Arvot, joilla tapahtumat on merkitty, yksi kullekin riville.
watch-add-other-keys-hint = Muut arvot, joilla tapahtumat on merkitty, yksi kullekin riville.
watch-add-label-example = Tilaus 1042
watch-add-label-example-place = Jokiranta, vaihe 2
watch-add-label-hint = Valinnainen. Se liitetään tässä piirtämiisi tai kirjoittamiisi kohteisiin ja tulee jokaisen osuman mukana.
watch-add-label-hint-typed = Valinnainen. Se liitetään tässä kirjoittamiisi kohteisiin ja tulee jokaisen osuman mukana.
watch-add-geojson = Liitä tai lataa alue GeoJSON-muodossa
watch-add-geojson-hint = GeoJSON WGS 84 -koordinaatistossa: monikulmio, kohde tai kokoelma sellaisena kuin paikkatieto-ohjelmasi sen vie.
watch-add-file = Tai lataa GeoJSON-tiedosto
watch-add-file-hint = Enintään 4 MiB. Se korvaa yllä olevan tekstin.
watch-added = { $count ->
    [one] { $count } kohde lisätty
   *[other] { $count } kohdetta lisätty
}
watch-added-repeats = { $count ->
    [one] { $count } merkintä oli toisto eikä vienyt paikkaa.
   *[other] { $count } merkintää oli toistoja, eivätkä ne vieneet paikkaa.
}
watch-added-unused-sheets-land = { $count ->
    [one] Työkirjasta ohitettiin { $count } taulukko, jossa ei ollut kokonaisia kiinteistötunnuksia eikä kuntakoodeja.
   *[other] Työkirjasta ohitettiin { $count } taulukkoa, joissa ei ollut kokonaisia kiinteistötunnuksia eikä kuntakoodeja.
}
watch-added-unused-sheets-keys = { $count ->
    [one] Työkirjasta ohitettiin { $count } taulukko, jossa ei ollut avainsaraketta.
   *[other] Työkirjasta ohitettiin { $count } taulukkoa, joissa ei ollut avainsaraketta.
}

## What is wrong with an entry

watch-faults = Korjattavat
watch-faults-where = Missä
watch-faults-value = Arvo
watch-faults-what = Mikä on vialla
watch-faults-count = { $count ->
    [one] mitään ei tallennettu, koska { $count } merkintä on korjattava
   *[other] mitään ei tallennettu, koska { $count } merkintää on korjattava
}
watch-fault-no-outline = liitä tai lataa GeoJSON, niin näet sen rajat
watch-fault-file-not-geojson = tämä ei ole GeoJSONia; vie shapefile, GeoPackage tai KML GeoJSON-muotoon EPSG:4326-koordinaatistossa
watch-origin-row = Rivi { $row }
watch-origin-sheet-row = Taulukon { $sheet } rivi { $row }
watch-fault-no-id = sarakkeesta { $column } puuttuu tunnus; täytä se tai poista rivi
watch-fault-keys-in-a-row = { $line } näyttää usealta avaimelta; kirjoita kukin omalle rivilleen, tai jos se on yksi avain, tuo se taulukosta
watch-fault-cell-runs-on = solu jatkuu seuraavien kiinteistöjen yli; anna kullekin oma rivi ja etsi ylimääräinen "
watch-fault-lost-zero = taulukko näyttää pudottaneen etunollan; muotoile sarake tekstiksi ja kirjoita { $code }
watch-fault-label = nimike ei kelpaa: { $reason }
watch-fault-not-json = tämä ei ole kelvollista JSONia ({ $error })
watch-fault-not-geojson = tämä ei ole GeoJSONia; vie shapefile, KML tai WKT GeoJSON-muotoon EPSG:4326-koordinaatistossa
watch-fault-far-too-many = seurannassa voi olla enintään { $most } kohdetta; jaa nämä useaan seurantaan
watch-fault-nothing-given = { $kinds ->
    [land-areas-keys] valitse taulukko, piirrä alue tai anna kiinteistö, kunta tai avain
    [land-areas] valitse taulukko, piirrä alue tai anna kiinteistö tai kunta
    [land-keys] valitse taulukko tai anna kiinteistö, kunta tai avain
    [land] valitse taulukko tai anna kiinteistö tai kunta
    [areas-keys] valitse taulukko, piirrä alue tai anna avain
    [areas] piirrä alue tai anna se GeoJSON-muodossa
   *[keys] valitse taulukko tai anna avain
}
watch-fault-type-gone = jokin näistä ei ole enää tarjolla; valitse uudelleen
watch-fault-too-many = seurannassa voi olla enintään { $most } kohdetta, ja tässä olisi { $total }; jaa ne useaan seurantaan

## Importing a spreadsheet

watch-import = Tuo taulukko
watch-import-hint-land = Xlsx- tai CSV-tiedosto, jossa on sarake kiinteistötunnuksille tai kuntakoodeille ja halutessasi toinen nimikkeille.
watch-import-hint-keys = Xlsx- tai CSV-tiedosto, jossa on sarake otsikolla ”Avain” ja halutessasi toinen nimikkeille.
watch-import-lost = Taulukkoa ei ole tuotu. Valitse se uudelleen ennen kuin jatkat.
watch-import-two-columns = sarakkeissa { $first } ja { $second } on kummassakin kiinteistötunnuksia; siirrä seurattavat yhteen sarakkeeseen
watch-import-two-sheet-columns = taulukon { $sheet } sarakkeissa { $first } ja { $second } on kummassakin kiinteistötunnuksia; siirrä seurattavat yhteen sarakkeeseen
watch-import-no-land = tiedostossa ei ole saraketta, jossa olisi kokonaisia kiinteistötunnuksia, kuten 146510_8.0502.1/3, tai kuntakoodeja esimerkiksi otsikon TERYT alla
watch-import-no-keys = tiedostossa ei ole avaimia otsikon ”Avain” alla

## The map

map-show-named = Näytä kartalla: { $title }
map-show = Näytä kartalla
map-watched = Seurattavat
map-matched = Osumat
map-search = Siirry kuntaan
map-draw = Piirrä alue
map-undo = Kumoa
map-discard = Hylkää
map-finish = Valmis
map-surface = Kartta. Nuolinäppäimet siirtävät sitä, plus lähentää ja miinus loitontaa.
map-open-delivery = Avaa toimitus
map-zoom-in = Lähennä
map-zoom-out = Loitonna
map-fit = Näytä kaikki
map-first-corners = Napsauta tai napauta alueen jokaista kulmaa. Enter lisää kulman kartan keskelle.
map-more-corners = Lisää kulmia tai valitse Valmis.
map-adjust = Muokkaa aluetta vetämällä kulmasta.
map-not-found = Tämännimistä kuntaa ei ole ladattu.
map-outline = Seurattavan alueen rajat
map-size = Noin { $width } × { $height }
map-give-bbox = anna länsi,etelä,itä,pohjoinen asteina

## Why a delivery failed

explain-dns = Palvelinta ei löytynyt
explain-dns-meaning = URL-osoitteen palvelinnimeä ei voitu selvittää.
explain-dns-remedy = Tarkista sen kirjoitusasu ja että sillä on julkinen A- tai AAAA-tietue.
explain-tls = TLS epäonnistui
explain-tls-meaning = Palvelimeesi ei saatu suojattua yhteyttä.
explain-tls-remedy = Tarkista, että varmenne on voimassa, kattaa tämän palvelinnimen ja tarjotaan koko ketjun kanssa.
explain-timeout = Aikakatkaisu
explain-timeout-meaning = Palvelimesi ei vastannut 15 sekunnissa.
explain-timeout-remedy = Tallenna tapahtuma ja vastaa heti 2xx-koodilla. Tee hidas työ sen jälkeen taustalla.
explain-transport = Yhteys epäonnistui
explain-transport-meaning = Yhteys torjuttiin, tai se katkesi ennen vastausta.
explain-transport-remedy = Tarkista, että palvelimesi on käynnissä eikä palomuuri tai välityspalvelin estä yhteyttä.
explain-blocked = Osoite estetty
explain-blocked-meaning = Palvelinnimi osoittaa nyt yksityiseen tai varattuun osoitteeseen, joten mitään ei lähetetty.
explain-blocked-remedy = Ohjaa se julkiseen osoitteeseen tai vaihda päätepisteen URL-osoite.
explain-interrupted = Keskeytyi
explain-interrupted-meaning = Prosessimme pysähtyi kesken yrityksen, joten pyynnön perillemenosta ei ole varmuutta.
explain-interrupted-remedy = Se lähetetään uudelleen, eikä sitä lasketa virheeksesi. Tunnistat kaksoiskappaleen sisällön id-kentästä.
explain-unsigned = Allekirjoitus epäonnistui
explain-unsigned-meaning = Emme saaneet allekirjoitussalaisuutta auki, joten mitään ei lähetetty.
explain-unsigned-remedy = Lähetystä yritetään uudelleen, eikä tätä lasketa virheeksesi. Ota yhteyttä tukeen, jos vika jatkuu.
explain-deadline = Aika loppui
explain-deadline-meaning = Yksikään yritys ei onnistunut toimitukselle varatussa ajassa.
explain-deadline-remedy = Kun päätepiste on aktiivinen ja toimii, yritä toimitusta uudelleen tai käynnistä palautus.
explain-endpoint-changed = Päätepiste muuttui
explain-endpoint-changed-meaning = Päätepisteen URL-osoite, tapahtumat tai suodatin muuttuivat, kun tämä oli jonossa.
explain-endpoint-changed-remedy = Lähetä se uusilla asetuksilla palauttamalla päätepisteeltä saamatta jääneet tapahtumat.
explain-endpoint-deleted = Päätepiste poistettu
explain-endpoint-deleted-meaning = Päätepiste poistettiin, kun tämä oli jonossa.
explain-endpoint-deleted-remedy = Sitä ei voi enää lähettää. Lataa sisältö, jos tarvitset sitä vielä.
explain-superseded = Uudemmat tiedot saapuivat
explain-superseded-meaning = Lähdetiedot korvattiin ennen lähetystä.
explain-superseded-remedy = Sinun ei tarvitse tehdä mitään. Yhä voimassa oleva hintahälytys lähetetään uudestaan.
explain-source-expired = Tiedot vanhenivat
explain-source-expired-meaning = Lähdetiedot vanhenivat ennen lähetystä.
explain-source-expired-remedy = Sinun ei tarvitse tehdä mitään. Yhä voimassa oleva hintahälytys lähetetään seuraavan päivityksen yhteydessä.
explain-payload-expired = Sisältö vanheni
explain-payload-expired-meaning = Tapahtumaa ei enää säilytetä, joten lähetettävää ei ollut.
explain-payload-expired-remedy = Pyydä julkaisemaan tapahtuma uudelleen, jos tarvitset sitä vielä.
explain-payload-erased = Sisältö pyyhitty
explain-payload-erased-meaning = Tapahtuman tiedot pyyhittiin ennen lähetystä.
explain-payload-erased-remedy = Sinun ei tarvitse tehdä mitään. Sitä ei voi lähettää uudelleen.
explain-already-told = Jo ilmoitettu
explain-already-told-meaning = Saman tapahtuman tai hälytyksen toinen toimitus oli jo saapunut tähän päätepisteeseen.
explain-already-told-remedy = Sinun ei tarvitse tehdä mitään.
explain-watchlist-stopped = Hintavahti pysäytetty
explain-watchlist-stopped-meaning = Hintavahti keskeytettiin, peruttiin tai poistettiin ennen hälytyksen lähetystä.
explain-watchlist-stopped-remedy = Sinun ei tarvitse tehdä mitään. Jos hintavahtia jatketaan, yhä voimassa oleva hälytys lähetetään uudestaan.
explain-test-mode = Testitila
explain-test-mode-meaning = Testitilan toimitukset kirjataan, mutta niitä ei lähetetä.
explain-test-mode-remedy = Käytä tuotantoavainta, jotta ne lähetetään.
explain-test-mode-forward = Välitä ne omalle koneellesi komennolla { $command } tai käytä tuotantoavainta.
explain-redirect = Uudelleenohjaus
explain-redirect-meaning = Palvelimesi vastasi uudelleenohjauksella, eikä niitä seurata.
explain-redirect-remedy = Aseta päätepisteen URL-osoitteeksi lopullinen osoite. Yleensä syynä on puuttuva kauttaviiva tai www.
explain-access = Pääsy evätty
explain-access-meaning = Palvelimesi ei hyväksynyt pyynnön allekirjoitusta tai tunnuksia.
explain-access-remedy = Tarkista, että sillä on nykyinen salaisuus, että se tarkistaa käsittelemättömän sisällön ja ettei se vaadi tässä kirjautumista tai CSRF-tunnusta.
explain-no-route = Polkua ei ole
explain-no-route-meaning = Palvelimesi ei ota vastaan POST-pyyntöjä tässä polussa.
explain-no-route-remedy = Tarkista päätepisteen URL-osoitteen polku ja että vastaanotin on otettu käyttöön.
explain-too-large = Liian suuri
explain-too-large-meaning = Palvelimesi hylkäsi sisällön sen koon vuoksi.
explain-too-large-remedy = Nosta sen pyyntöjen kokorajaa.
explain-rate-limited = Liikaa pyyntöjä
explain-rate-limited-meaning = Palvelimesi pyysi meitä hidastamaan.
explain-rate-limited-remedy = Aseta päätepisteelle nopeusrajoitus, jonka tahdissa palvelimesi pysyy.
explain-rejected = Pyyntö hylätty
explain-rejected-meaning = Palvelimesi sai pyynnön ja hylkäsi sen.
explain-rejected-remedy = Syyn pitäisi näkyä sen lokissa. Vastaa 2xx-koodilla myös kaksoiskappaleisiin ja tapahtumiin, joita et tarvitse.
explain-server-error = Palvelinvirhe
explain-server-error-meaning = Palvelimesi tai sen edessä oleva välityspalvelin epäonnistui pyynnön käsittelyssä.
explain-server-error-remedy = Katso sen lokia yrityksen ajankohdalta.
explain-error-response = Virhevastaus
explain-error-response-meaning = Palvelimesi vastasi muulla kuin 2xx-koodilla.
explain-error-response-remedy = Avaa epäonnistunut toimitus, niin näet koodin ja korjausohjeen.

## Why an attempt got no answer

explain-unknown-host = Palvelinta ei löytynyt
explain-unknown-host-meaning = URL-osoitteen palvelinnimeä ei ole olemassa, tai sillä ei ole osoitetta.
explain-unknown-host-remedy = Tarkista sen kirjoitusasu ja että sillä on julkinen A- tai AAAA-tietue.
explain-lookup = Nimikysely epäonnistui
explain-lookup-meaning = Verkkotunnuksesi nimipalvelimet eivät vastanneet tai vastasivat virheellä.
explain-lookup-remedy = Tarkista, että ne ovat käynnissä ja että verkkotunnuksen DNSSEC-tietueet ovat kunnossa.
explain-refused = Yhteys torjuttu
explain-refused-meaning = Palvelinkoneesi tavoitettiin, mutta mikään ei ota vastaan yhteyksiä tässä portissa.
explain-refused-remedy = Tarkista, että palvelin on käynnissä ja kuuntelee julkista osoitettaan.
explain-unreachable = Palvelinta ei tavoiteta
explain-unreachable-meaning = Palvelinnimen osoittamaan osoitteeseen ei ole reittiä.
explain-unreachable-remedy = Tarkista, että A- ja AAAA-tietueet ovat ajan tasalla ja kone on päällä.
explain-reset = Yhteys katkaistu
explain-reset-meaning = Palvelimesi tai jokin sen edessä katkaisi yhteyden ennen vastausta.
explain-reset-remedy = Etsi lokista kaatumista tai uudelleenkäynnistystä ja tarkista, katkaiseeko palomuuri pyyntöjä.
explain-closed = Yhteys suljettu
explain-closed-meaning = Palvelimesi sulki yhteyden antamatta kokonaista vastausta.
explain-closed-remedy = Etsi sen ja välityspalvelimen lokeista kaatumista tai aikakatkaisua yrityksen ajankohdalta.
explain-not-http = Ei HTTP-vastaus
explain-not-http-meaning = Palvelimesi vastaus ei ollut kelvollinen HTTP/1.1-vastaus.
explain-not-http-remedy = Tarkista, että URL-osoite johtaa verkkopalvelimelle ja että se lähettää vain yhden Content-Length-otsakkeen.
explain-connect-timeout = Yhteyttä ei saatu
explain-connect-timeout-meaning = Mikään ei vastannut yhteydenottoomme 15 sekunnissa.
explain-connect-timeout-remedy = Yleensä syynä on palomuuri. Päästä pyyntömme läpi ja tarkista palvelimen osoite.
explain-handshake-timeout = TLS-aikakatkaisu
explain-handshake-timeout-meaning = Palvelimesi otti yhteyden vastaan, mutta ei saanut TLS-kättelyä valmiiksi 15 sekunnissa.
explain-handshake-timeout-remedy = Tarkista, ettei se ole ylikuormittunut ja että se käyttää HTTPS:ää tässä portissa.
explain-expired = Varmenne vanhentunut
explain-expired-meaning = Palvelimesi TLS-varmenne tai jokin sen ketjun varmenne on vanhentunut.
explain-expired-remedy = Uusi se ja lataa palvelin uudelleen, jotta se tarjoaa uuden varmenteen.
explain-not-yet-valid = Varmenne ei vielä voimassa
explain-not-yet-valid-meaning = Palvelimesi TLS-varmenteen alkamispäivä on tulevaisuudessa.
explain-not-yet-valid-remedy = Tarkista sen myöntäneen järjestelmän kello ja myönnä varmenne uudelleen.
explain-untrusted = Varmenteeseen ei luoteta
explain-untrusted-meaning = Palvelimesi TLS-varmenne on itse allekirjoitettu, yksityisen varmentajan myöntämä tai vailla ketjuaan.
explain-untrusted-remedy = Käytä julkisen varmentajan varmennetta ja tarjoa koko ketju: selain voi täydentää puuttuvan osan, mutta me emme.
explain-wrong-name = Varmenne on toiselle nimelle
explain-wrong-name-meaning = Palvelimesi TLS-varmenne ei kata päätepisteen URL-osoitteen palvelinnimeä.
explain-wrong-name-remedy = Lisää nimi varmenteen vaihtoehtoisiin nimiin tai käytä nimeä, jonka varmenne kattaa.
explain-unusable = Varmenne ei kelpaa
explain-unusable-meaning = Palvelimesi TLS-varmenne on virheellinen, liian heikko tai muuhun kuin palvelinkäyttöön tarkoitettu.
explain-unusable-remedy = Hanki uusi palvelinvarmenne, jossa on SHA-256 sekä ECDSA-avain tai vähintään 2048-bittinen RSA-avain.
explain-no-cipher = Ei yhteistä salausta
explain-no-cipher-meaning = Palvelimesi ei hyväksynyt mitään tarjoamistamme TLS-salausmenetelmistä.
explain-no-cipher-remedy = Ota käyttöön TLS 1.3 tai TLS 1.2:ssa ECDHE ja AES-GCM. Tarkista myös, että palvelimella on varmenne tälle nimelle eikä se pyydä varmennetta meiltä.
explain-old-tls = Liian vanha TLS-versio
explain-old-tls-meaning = Palvelimesi ei tue TLS 1.2:ta eikä TLS 1.3:a.
explain-old-tls-remedy = Ota jompikumpi käyttöön.
explain-not-tls = Ei HTTPS-yhteyttä
explain-not-tls-meaning = Palvelimesi vastasi ilman TLS:ää, luultavasti pelkällä HTTP:llä.
explain-not-tls-remedy = Ota TLS käyttöön tässä portissa tai ohjaa portti siihen, jossa se on käytössä.
explain-client-certificate = Asiakasvarmenne vaaditaan
explain-client-certificate-meaning = Palvelimesi pyytää TLS-asiakasvarmennetta, emmekä lähetä sellaista.
explain-client-certificate-remedy = Poista vaatimus tältä palvelinnimeltä ja tarkista sen sijaan jokaisen pyynnön allekirjoitus.
explain-handshake = TLS-kättely epäonnistui
explain-handshake-meaning = Palvelimesi keskeytti TLS-kättelyn.
explain-handshake-remedy = Tarkista, että sillä on varmenne tälle palvelinnimelle. Sen lokin pitäisi kertoa lisää.
