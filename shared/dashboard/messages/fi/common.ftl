## The frame of every page

section-overview = Yleiskatsaus
section-endpoints = Päätepisteet
section-deliveries = Toimitukset
section-event-types = Tapahtumatyypit
section-watches = Seurannat
section-history = Historia
section-watchlists = Hintavahdit
section-usage = Käyttö
section-audit = Muutosloki
sections = Osiot
breadcrumb = Murupolku
skip-to-content = Siirry sisältöön
live-mode = Tuotantotila
test-mode = Testitila
test-mode-about = Nämä tiedot pidetään erillään tuotantotiedoista, eikä mitään lähetetä.
switch-theme = Vaihda vaalea tai tumma teema
back-to = Palaa: { $name }
back-to-provider = Palaa palveluntarjoajalle

## Signing in

sign-in = Kirjaudu sisään
sign-in-purpose = Hallitse webhook-päätepisteitäsi ja katso, miten kullekin toimitukselle kävi.
sign-in-key = API-avain
sign-in-key-hint = Saat täällä samat oikeudet kuin avaimella on.
sign-in-no-key = Eikö sinulla ole avainta? Pyydä palveluntarjoajalta kirjautumislinkki.
sign-out = Kirjaudu ulos
signed-out = Et ole kirjautunut sisään
signed-out-in-frame = Kirjaudu uudelleen lataamalla koko sivu uudelleen. Jos se ei auta, päivitä selain tai salli evästeet tällä sivulla.
signed-out-use-key = Kirjaudu API-avaimella
link-title = Tervetuloa
link-about = Tällä linkillä voi kirjautua vain kerran.
link-open = Avaa hallintapaneeli

## What was just done

done-acknowledged = Häiriö on kuitattu. Muistutukset loppuvat, ja seuraava onnistunut toimitus päättää häiriön.
done-created = Luotu.
done-deleted = Poistettu.
done-discarded = Uusi salaisuus hylättiin. Allekirjoitus ei muuttunut.
done-paused = Keskeytetty.
done-rerouted = Tallennettu. Jonossa olleet toimitukset peruttiin, ja ne voi lähettää uudelleen palautuksella.
done-resumed = Jatkettu.
done-retried = Uusi yrityskierros on jonossa.
done-rotated = Uusi salaisuus on käytössä. Hyväksy vanha vielä minuutin ajan.
done-saved = Tallennettu.
done-tested = Testitapahtuma on jonossa.

## What went wrong

not-found = Ei löytynyt
not-allowed = Ei oikeutta
did-not-work = Se ei onnistunut
our-fault = Palvelussa tapahtui virhe
our-fault-advice = lataa sivu hetken kuluttua uudelleen. Jos virhe toistuu, anna palveluntarjoajalle viite { $reference }
back-to-dashboard = Takaisin hallintapaneeliin
refused-deleted-since = tämä lomake on jo lähetetty, ja sen kohde on sittemmin poistettu
refused-no-reads-left = sopimuksesi historiahaut on käytetty tältä kuulta; pyydä palveluntarjoajalta lisää
lacks-scope = tältä istunnolta puuttuu oikeus { $scope }
form-from-another-site = tämä lomake lähetettiin toiselta sivustolta, joten mitään ei tehty
form-of-earlier-sign-in = tämä lomake kuuluu aiempaan istuntoon; lataa sen sivu uudelleen ja yritä uudestaan
form-too-large = lomakkeeseen mahtuu enintään { $most } KiB; palaa takaisin ja lähetä vähemmän
form-damaged = lomake saapui vioittuneena; palaa takaisin ja lähetä se uudelleen
field-too-large = kenttään mahtuu enintään { $most } KiB; palaa takaisin ja lähetä sisältö osissa
too-many-fields = lomakkeessa voi olla enintään { $most } kenttää

## Statuses

delivery-pending = Odottaa
delivery-sending = Lähetetään
delivery-delivered = Toimitettu
delivery-failed = Epäonnistui
delivery-cancelled = Peruttu
status-active = Aktiivinen
status-paused = Keskeytetty
status-disabled = Pois käytöstä
status-suspended = Jäädytetty

## Lists and forms

cancel = Peruuta
copy = Kopioi
pages = Sivut
page-newest = Uusimmat
page-older = Vanhemmat
page-first = Ensimmäinen
page-next = Seuraava
from = Alkaen
until = Asti
filter-whole-names = Anna jokerihaku, kuten order.*, tai tyypin koko nimi. Tunniste on annettava kokonaan, ja kirjainkoolla on väliä.
silence-caveat = Ilmoituksen puuttuminen ei todista, ettei mikään muuttunut. Saat tiedon vain siitä, mitä palveluntarjoajan lähteet julkaisevat, ja ne voivat olla myöhässä tai puutteellisia.
silence-caveat-land = Tarkista asia virallisesta rekisteristä ennen päätöstä.

## Numbers and times. The patterns are strftime's.

percent = { $value } %
pattern-day = %-d.%-m.
pattern-date = %-d.%-m.%Y
pattern-clock = %-H.%M
pattern-exact = %-d.%-m.%Y klo %-H.%M.%S %Z
pattern-typed-date = %-d.%-m.%Y
pattern-typed-time = %-d.%-m.%Y %-H.%M
example-date = p.k.vvvv
example-time = p.k.vvvv t.mm
give-a-date = anna päivämäärä, kuten 31.3.2027, tai päivämäärä ja aika, kuten 31.3.2027 14.30
just-now = juuri nyt
time-ago = { $count } { $unit ->
    [second] s
    [minute] min
    [hour] t
   *[day] päivää
} sitten
time-ahead = { $count } { $unit ->
    [second] s
    [minute] min
    [hour] t
   *[day] päivän
} päästä

## Unsubscribing from price mail

unsubscribe-question = Lopetetaanko hintahälytykset?
unsubscribe-consequence = Tämä lopettaa kaikki hintahälytykset, jotka tämä lähettäjä lähettää osoitteeseesi.
unsubscribe-button = Peru tilaus
unsubscribe-done = Tilaus on peruttu
unsubscribe-confirmation = Tämän lähettäjän hintahälytykset on lopetettu. Voit sulkea tämän sivun.
unsubscribe-unknown = Linkki on puutteellinen tai ei enää toimi. Käytä uusimman hintahälytyksesi linkkiä.
