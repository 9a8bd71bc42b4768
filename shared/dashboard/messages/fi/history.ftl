## The form

history-about = Hae kaikista julkaistuista tapahtumista, myös niistä, joita et seuraa.
history-words = Sanat
history-words-hint = Tapahtuman nimikkeessä.
history-municipality = Kunta
history-municipality-hint = Kunnan TERYT-koodi.
history-key = Avain
history-watch = Seuranta
history-watch-hint = Sen kohteisiin osuvat tapahtumat.
history-any-watch = Ei rajausta
history-parcels = Kiinteistöt
history-parcels-hint = Mikä tahansa näistä, kukin omalla rivillään.
history-detected-from = Havaittu alkaen
history-detected-hint = Milloin se saapui meille. Päivien aikavyöhyke on { $zone }.
history-detected-until = Havaittu viimeistään
history-occurred-from = Tapahtunut alkaen
history-occurred-hint = Lähteen ilmoittama päivä.
history-occurred-until = Tapahtunut viimeistään
history-some-types = Vain tietyt tapahtumatyypit
history-types = Tyypit
history-place = Vain tietty paikka kartalla
history-area = Alue
history-area-example = 20,9; 52,1; 21,2; 52,4
history-area-hint = Yllä piirretty, GeoJSON tai länsi; etelä; itä; pohjoinen.
history-point = Piste
history-point-example = 21,0122; 52,2297
history-point-hint = Ensin pituusaste, sitten leveysaste.
history-count = Laske tapahtumat
history-free = Testitilassa haut ovat maksuttomia.
history-price-of-counting = Laskeminen kuluttaa yhden haun.
history-no-reads-left = Sopimuksesi haut on käytetty tältä kuulta; pyydä palveluntarjoajalta lisää.
history-incomplete = lomake saapui puutteellisena; hae uudelleen
history-not-json = se ei ole kelvollista JSONia ({ $error })
history-look-back = Mihin tämä olisi osunut viime kuukauden aikana?
history-look-back-about = Nykyisiä kohteita verrataan historian viimeisiin 30 päivään.
history-reads-left = Tässä kuussa on jäljellä { $count } { $count ->
    [one] haku
   *[other] hakua
}.

## What a search finds, and what it costs

history-no-match = Ei osumia
history-no-match-yet = Ei vielä osumia, mutta vanhempia on hakematta
history-no-match-advice = Vähennä ehtoja tai pidennä aikaväliä.
history-cost = Jokainen näytetty tai viety tapahtuma kuluttaa yhden haun, joten kaikkiin kuluu { $reads }.
history-cost-of-left = Jokainen näytetty tai viety tapahtuma kuluttaa yhden haun, joten kaikkiin kuluu { $reads }. Tässä kuussa hakuja on jäljellä { $left }.
history-unlimited = Sopimuksesi ei rajoita hakujen määrää.
history-none-left = Tämän kuun haut on käytetty; pyydä palveluntarjoajalta lisää.
history-too-few-left = Tässä kuussa hakuja on jäljellä vain { $left }, joten ne riittävät { $left } uusimpaan tapahtumaan.
history-show-newest = Näytä uusimmat ({ $count })
history-show = Näytä
history-list = Tapahtumat, uusin ensin
history-older = Näytä vanhemmat
history-older-cost = Kuluttaa enintään { $count } hakua lisää.
history-none-so-far = Ei vielä osumia, mutta vanhempia on hakematta.
history-no-more = Ei enempää.
history-more-ids = { $ids } ja { $count } lisää
history-id = Tunnus
history-occurred = Tapahtui
history-detected = Havaittu
history-your-watch = Seurantasi
history-was-it-sent = Lähetettiinkö se?
history-data = Tiedot
history-data-cut = Loput saat viemällä tapahtumat.
history-export = Vie…
history-export-csv = Vie CSV-muodossa
history-export-geojson = Vie GeoJSON-muodossa
history-matches = Löytyi { $count } { $count ->
    [one] tapahtuma
   *[other] tapahtumaa
}
history-matches-at-least = Löytyi vähintään { $count } { $count ->
    [one] tapahtuma
   *[other] tapahtumaa
}
history-cost-reads = { $count } { $count ->
    [one] haku
   *[other] hakua
}
history-cost-reads-at-least = vähintään { $count } { $count ->
    [one] haku
   *[other] hakua
}

## An export in parts

history-export-too-large = Vienti ei mahdu yhteen tiedostoon
history-export-too-large-advice = Lataa se ja jatka sitten vanhempiin tapahtumiin.
history-export-ran-out = Sopimuksesi haut loppuivat kesken viennin
history-export-ran-out-advice = Siitä puuttuu vanhempia tapahtumia. Pyydä palveluntarjoajalta lisää hakuja ja jatka sitten seuraavaan osaan.
history-export-download = Lataa osa { $part }
history-export-go-on = Jatka osaan { $part }
history-export-part = Osassa { $part } on { $count } { $count ->
    [one] tapahtuma
   *[other] tapahtumaa
} uusimmasta alkaen, ja se on jo veloitettu.
