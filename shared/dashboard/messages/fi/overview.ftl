## The first page

overview-about = Webhookiesi tilanne.
overview-open-incidents = Avoimet häiriöt
overview-among-newest = Uusimmissa päätepisteissäsi
overview-watch-needs-attention = Seuranta vaatii kuitenkin huomiota
overview-none-failing = Missään päätepisteessä ei ole häiriötä
overview-all-acknowledged = Kaikki kuitattu
overview-unacknowledged = { $count } kuittaamatta
overview-latest = Uusimmat toimitukset
overview-view-all = Näytä kaikki
overview-new-endpoint = Uusi päätepiste
overview-new-watch = Uusi seuranta
overview-failing = Häiriö päätepisteessä { $name }
overview-began = Se alkoi { $when }.
overview-look = Selvitä
overview-no-endpoints = Niitä ei nyt ole.
overview-first = Vastaanota ensimmäinen webhook
overview-first-advice = Kerro, minne tapahtumat lähetetään. Allekirjoitamme jokaisen, yritämme tarvittaessa uudelleen ja näytämme tuloksen täällä.
overview-step-add = Lisää päätepiste
overview-step-add-about = Anna HTTPS-osoite ja valitse siihen lähetettävät tapahtumat.
overview-step-verify = Tarkista allekirjoitus
overview-step-verify-about = Salaisuutesi toimii kaikissa Standard Webhooks -kirjastoissa.
overview-step-test = Lähetä testi
overview-step-test-about = Näet sisällön ja palvelimesi tilakoodin muutamassa sekunnissa.
overview-more-warnings = Vielä { $count } { $count ->
    [one] varoitus
   *[other] varoitusta
} seurannoistasi

## Whether the plan lets events through

standing-nothing-sent = Jäädytetty: mitään ei lähetetä
standing-suspended = Tämä työtila on jäädytetty
standing-expired = Sopimuksesi päättyi { $time }. Päätepisteisiin ei lähetetä mitään, eikä tämän ajan tapahtumia lähetetä myöhemminkään. Uusi sopimus palveluntarjoajan kanssa.
standing-expired-with-watches = Sopimuksesi päättyi { $time }. Päätepisteisiin ja seurantoihin ei lähetetä mitään, eikä tämän ajan tapahtumia lähetetä myöhemminkään. Uusi sopimus palveluntarjoajan kanssa.
standing-watches-suspended = Seurantasi on jäädytetty
standing-see-watches = Näytä seurannat
standing-expiring = Sopimuksesi päättyy pian
standing-expiring-detail = Se päättyy { $when }, { $time }. Sen jälkeen mitään ei lähetetä. Jos sopimus ei jatku itsestään, uusi se sitä ennen palveluntarjoajan kanssa.
standing-gap = Ilmoituksissasi oli katko
standing-gaps = Ilmoituksissasi oli katkoja
standing-gap-expired = Välillä { $from } – { $until } mitään ei lähetetty, koska sopimuksesi oli päättynyt.
standing-gap-items = Välillä { $from } – { $until } seurannat eivät lähettäneet mitään, koska kohteita oli enemmän kuin sopimuksesi salli.
standing-search-gap = Hae näiltä päiviltä
standing-more-gaps = Katkoja oli vielä { $count }, ja ensimmäinen alkoi { $time }.
standing-gap-advice = Katkon aikaisia tapahtumia ei lähetetä myöhemmin. Pyydä ne palveluntarjoajalta.
standing-gap-advice-with-history = Katkon aikaisia tapahtumia ei lähetetä myöhemmin. Seurannoilta saamatta jääneet löytyvät historiasta; pyydä muut palveluntarjoajalta.
standing-too-many-items = Seurannoissasi on { $count } { $count ->
    [one] kohde
   *[other] kohdetta
}, ja sopimuksesi raja on { $limit }. Seurannat eivät lähetä mitään, eikä tämän ajan tapahtumia lähetetä myöhemminkään. Poista { $excess } { $excess ->
    [one] kohde
   *[other] kohdetta
} tai pyydä palveluntarjoajalta laajempi sopimus.

## Figures and charts

traffic-last-minute = Viime minuutin aikana
traffic-last-week = Viimeisten 7 päivän aikana
traffic-counting = Lasketaan
traffic-success-rate = Onnistumisaste
traffic-failed = { $count } epäonnistui
traffic-none-finished = Yksikään ei ole vielä päättynyt
traffic-latency = Mediaaniviive
traffic-most-within = 95 % enintään { $time }
traffic-no-attempts = Ei vielä yrityksiä
traffic-first = Ensimmäiset toimituksesi ovat tulleet
traffic-first-advice = Kaavio ja luvut näkyvät minuutin kuluessa.
traffic-period = Ajanjakso
traffic-day = 24 tuntia
traffic-week = 7 päivää
traffic-over-time = Toimitukset ajan mittaan
traffic-causes = Toimittamattomat syittäin
chart-bar = { $day } klo { $clock } alkaen
chart-zone = Aikavyöhyke: { $zone }
chart-summary = { $count } { $count ->
    [one] toimitus
   *[other] toimitusta
} ajan mittaan

## Usage

usage-about = Paljonko käytät sopimuksestasi. Toimituksia ja uusia yrityksiä ei lasketa.
usage-endpoints-note = Seurantojen webhookeja ei lasketa.
usage-items = Seurantojen kohteet
usage-items-note = Kohde vie yhden paikan alueensa koosta riippumatta.
usage-watchlists-note = Yksi kutakin tuotetta ja tavoitehintaa kohden.
usage-reads = Historiahaut
usage-reads-note = Historiasta tässä kuussa haetut tapahtumat. Laskuri nollautuu kuukausittain UTC-ajan mukaan.
usage-no-limit = ei ylärajaa
usage-not-in-plan = ei kuulu sopimukseen
usage-of = / { $limit }

## The audit log

audit-about = 100 uusinta muutosta ja kunkin tekemiseen käytetyn avaimen tai linkin tunnus.
audit-empty = Mitään ei ole vielä muutettu
audit-empty-advice = Täällä tai API:n kautta tehdyt muutokset näkyvät 30 päivää.
audit-action = Toiminto
audit-by = Tekijä
audit-when = Aika
audit-provider = Palveluntarjoajasi
audit-dashboard-viewed = Hallintapaneeli avattu
audit-delivery-retried = Toimitusta yritetty uudelleen
audit-endpoint-created = Päätepiste luotu
audit-endpoint-deleted = Päätepiste poistettu
audit-endpoint-enabled = Päätepisteen käyttöä jatkettu
audit-endpoint-paused = Päätepiste keskeytetty
audit-endpoint-recovered = Palautus aloitettu
audit-endpoint-replayed = Tapahtumat lähetetty uudelleen
audit-endpoint-tested = Testitapahtuma lähetetty
audit-endpoint-updated = Päätepistettä muutettu
audit-incident-acknowledged = Häiriö kuitattu
audit-rotation-activated = Uusi salaisuus otettu käyttöön
audit-rotation-cancelled = Uusi salaisuus hylätty
audit-rotation-staged = Uusi salaisuus luotu
audit-secret-rotated = Salaisuus vaihdettu
audit-watch-created = Seuranta luotu
audit-watch-deleted = Seuranta poistettu
audit-watch-updated = Seurantaa muutettu
audit-watchlist-created = Hintavahti luotu
audit-watchlist-deleted = Hintavahti poistettu
audit-watchlist-updated = Hintavahtia muutettu
audit-watchlists-imported = Hintavahteja tuotu

## The catalogue of event types

catalogue-about = Mistä voit saada ilmoituksen ja mitä kukin tapahtuma sisältää.
catalogue-search-label = Hae tapahtumatyyppejä
catalogue-search-example = Hae nimellä tai kuvauksella
catalogue-search = Hae
catalogue-empty = Ei tyyppejä
catalogue-no-match = Missään tyypissä ei ole kaikkia näitä sanoja.
catalogue-unknown = tällaista tapahtumatyyppiä ei ole
catalogue-retired = Poistunut
catalogue-planned = Tulossa
catalogue-for-watches = Seurannoille
catalogue-built-in = Sisäänrakennettu
catalogue-add-endpoint = Lisää päätepiste
catalogue-add-watch = Lisää seuranta
catalogue-retired-on = Poistunut käytöstä { $date }
catalogue-retired-about = Uusia tapahtumia ei tule. Aiemmat toimitetaan yhä.
catalogue-planned-about = Tätä tyyppiä ei vielä julkaista, joten sitä ei voi valita.
catalogue-to-endpoints = Se lähetetään päätepisteisiin, jotka ovat tilanneet sen.
catalogue-to-watches = Se lähetetään seurantoihin, joihin se osuu, ja tallennetaan historiaan.
catalogue-subject = Sen subject-kentässä on aina { $fields }.
catalogue-undescribed = Sillä ei ole skeemaa eikä esimerkkiä.
catalogue-what-follows = Alla kuvataan pyynnön rungon kenttä { $field }.
catalogue-example = Esimerkki
catalogue-nth-example = Esimerkki { $number }
catalogue-schema = JSON-skeema
catalogue-fields = Kentät
catalogue-required = pakollinen
catalogue-more-fields = Loput ovat alla olevassa skeemassa.
catalogue-either = { $first } tai { $second }
catalogue-count = { $count } { $count ->
    [one] tyyppi
   *[other] tyyppiä
}
