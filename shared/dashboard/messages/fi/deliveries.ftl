## Lists of deliveries

deliveries-about = Jokaisen tapahtuman matka kuhunkin päätepisteeseen, uusimmat ensin.
deliveries-event = Tapahtuma
deliveries-endpoint = Päätepiste
deliveries-status = Tila
deliveries-last-result = Viimeisin tulos
deliveries-attempts = Yritykset
deliveries-created = Luotu
deliveries-not-tried = Ei vielä yritetty
deliveries-any-status = Kaikki tilat
deliveries-any-endpoint = Kaikki päätepisteet
deliveries-id-filter = Tapahtuma- tai toimitustunnus
deliveries-event-type = Tapahtumatyyppi
deliveries-tag = Tunniste
deliveries-filter = Suodata
deliveries-clear = Tyhjennä
deliveries-choose-a-status = valitse tila luettelosta
deliveries-give-whole-id = hae koko tunnuksella: tapahtuman tunnuksen alussa on evt_ ja toimituksen wd_
deliveries-no-match-so-far = Ei osumia tähän mennessä
deliveries-search-older = Vanhempia toimituksia on vielä hakematta. Jatka valitsemalla Vanhemmat.
deliveries-no-match = Ei hakua vastaavia toimituksia
deliveries-fewer-filters = Vähennä suodattimia. Päättynyttä toimitusta säilytetään rajoitetun ajan.
deliveries-none-yet = Ei vielä toimituksia
deliveries-add-an-endpoint = Lisää päätepiste ja lähetä sille testi, niin näet toimituksen tässä.
deliveries-send-a-test = Tapahtumat näkyvät tässä heti, kun ne lisätään jonoon. Lähetä testi, niin näet ensimmäisen.

## What a change would cancel

deliveries-queue-empty = Jonossa ei ole nyt mitään.
deliveries-queue = { $count ->
    [one] { $count } jonossa oleva toimitus perutaan.
   *[other] { $count } jonossa olevaa toimitusta perutaan.
}
deliveries-queue-at-least = { $count ->
    [one] Vähintään { $count } jonossa oleva toimitus perutaan.
   *[other] Vähintään { $count } jonossa olevaa toimitusta perutaan.
}

## One delivery

deliveries-attempt-count = { $count } { $count ->
    [one] yritys
   *[other] yritystä
}
deliveries-retry = Yritä uudelleen
deliveries-send-again = Lähetä uudelleen
deliveries-held = Tämä toimitus on pidossa
deliveries-held-cooldown = Päätepisteen tauko päättyy { $when }. Jos jatkat toimituksia, se päättyy heti.
deliveries-held-paused = Päätepiste on keskeytetty.
deliveries-held-disabled = Päätepiste on pois käytöstä.
deliveries-held-suspended = Päätepiste on jäädytetty.
deliveries-resume = Jatka toimituksia
deliveries-payload = Sisältö
deliveries-download = Lataa alkuperäisenä
deliveries-payload-gone = Se on poistettu, tai sitä ei enää säilytetä.
deliveries-details = Tiedot
deliveries-endpoint-deleted = Poistettu
deliveries-delivery = Toimitus
deliveries-copy-id = Kopioi toimituksen tunnus
deliveries-copy-event-id = Kopioi tapahtuman tunnus
deliveries-copy-message-id = Kopioi viestin tunnus
deliveries-of-event = Kaikki sen toimitukset
deliveries-tags = Tunnisteet
deliveries-origin = Alkuperä
deliveries-sent-as-test = Lähetetty testinä
deliveries-retries = Uudet yritykset
deliveries-manual-retries = Käsin: { $used }/{ $most }
deliveries-error-code = Virhekoodi

## Its timeline

deliveries-timeline = Aikajana
deliveries-keep-replies = Säilytä palvelimesi vastaukset
deliveries-queued = Lisätty jonoon
deliveries-attempt = Yritys { $number }
deliveries-next-attempt = Seuraava yritys { $when }
deliveries-waiting = Odottaa vuoroaan
deliveries-waiting-about = Se lähtee, kun päätepiste voi ottaa sen vastaan
deliveries-sending-about = Odotetaan vastausta
deliveries-stopped = Lopetettu
deliveries-stopped-about = Lisää yrityksiä tehdään vain pyynnöstä
deliveries-reply = Vastaus yritykseen { $number }
deliveries-reply-same = Vastaus oli sama kuin edellinen.
deliveries-reply-cut = Vain vastauksen alku säilytettiin.
deliveries-reply-lost = Vastauksen runko ei tullut perille.
deliveries-reply-empty = Vastauksessa ei ollut runkoa.

## What was not sent again, and why

skips-title = Miksi osa ohitettiin
skips-not-found = Tapahtumaa ei enää säilytetä.
skips-payload-erased = Tapahtuman sisältö on poistettu.
skips-not-subscribed = Päätepiste ei tilaa tätä tapahtumatyyppiä. Lisää tyyppi ja lähetä tapahtuma uudelleen.
skips-filtered-out = Päätepisteen suodatin jättää tapahtuman pois.
skips-not-matched = Seuranta ei tuolloin vastannut tapahtumaa, tai siinä ei enää ole kohdetta, joka vastasi.
skips-meant-for-others = Ilmoitus tai hälytys oli tarkoitettu muille päätepisteille.
skips-suspended = Tapahtuma tuli työtilan ollessa jäädytetty.
skips-source-invalid = Hälytyksen perusteena olleet hinnat eivät ole enää voimassa.
skips-alert-withdrawn = Hälytys on jo toimitettu, tai sen hintavahti on lopetettu.
skips-retry-limit = Toimituksen uudet yritykset on käytetty. Sen tapahtuman voi yhä toimittaa uudelleenlähetyksellä.
skips-too-old = Tapahtuma on yli seitsemän päivää vanha. Sen voi yhä toimittaa uudelleenlähetyksellä.
skips-endpoint-inactive = Päätepiste on sillä välin keskeytetty, poistettu käytöstä tai jäädytetty.
skips-endpoint-changed = Päätepistettä on sittemmin muutettu, tai se on poistettu.
skips-nobody-listens = Mikään päätepiste ei ota hälytystä vastaan.
skips-unreadable = Tallennettuja tietoja ei voi lukea. Ota yhteyttä palveluntarjoajaan.
skips-queuing = Lisätään jonoon
skips-queuing-about = Uusi toimitus näkyy tässä hetken kuluttua.
skips-not-sent = Sitä ei lähetetty uudelleen
skips-queued = Se on lisätty uudelleen jonoon
skips-queued-about = Uudella toimituksella on sama tapahtuma ja uusi tunnus.
