## The list

watchlists-about = Saat tiedon, kun tuote halpenee tai on taas saatavilla.
watchlists-new = Uusi hintavahti
watchlists-import = Tuo
watchlists-empty = Ei vielä hintavahteja
watchlists-empty-advice = Anna tuote ja tavoitehinta, niin saat webhookin tai sähköpostin, kun hinta alittaa sen.
watchlists-search-label = Hae hintavahteja
watchlists-search-example = Tuote, nimike tai osoite
watchlists-search = Hae
watchlists-show-all = Näytä kaikki
watchlists-product = Tuote
watchlists-product-id = Tuotetunnus
watchlists-rule = Sääntö
watchlists-best-offer = Paras tarjous
watchlists-status = Tila
watchlists-no-offer = Ei tarjousta
watchlists-see-offer = Näytä tarjous
watchlists-no-match-yet = Ei vielä osumia
watchlists-no-match-yet-advice = Jatka hakua valitsemalla Vanhemmat.
watchlists-nothing-older = Ei vanhempia
watchlists-end = Luettelo päättyi tähän.
watchlists-no-match = Hakua vastaavia hintavahteja ei ole
watchlists-no-match-advice = Käytä vähemmän sanoja tai sanan osaa.
watchlists-rule-below = Alle { $price }
watchlists-rule-drop = { $percent } %:n lasku
watchlists-rule-stock = Taas saatavilla
watchlists-by-webhook = Webhookilla

## Whether it can fire

watchlists-watching = Vahtii
watchlists-paused-reason = Se ei lähetä mitään, ennen kuin sitä jatketaan.
watchlists-paused-mail-reason = Se ei lähetä mitään, ennen kuin sitä jatketaan. Vastaanottaja on ehkä perunut tilauksen.
watchlists-cannot-fire = Ei voi hälyttää
watchlists-no-endpoint-reason = Mikään aktiivinen päätepiste ei tilaa tyyppiä watchlist.triggered, tai sopimuksesi on päättynyt.
watchlists-no-mail-reason = Palveluntarjoaja ei nyt lähetä sähköpostia, tai sopimuksesi on päättynyt.
watchlists-expired = Hinnat vanhentuneet
watchlists-expired-reason = Se ei voi hälyttää, ennen kuin palveluntarjoaja päivittää hinnat.
watchlists-no-offer-reason = Se ei voi hälyttää, kun kukaan ei myy tuotetta tässä valuutassa.
watchlists-in-stock = Saatavilla
watchlists-in-stock-reason = Se hälyttää, kun tuote on loppunut ja palannut myyntiin.
watchlists-triggered = Hälyttänyt
watchlists-triggered-reason = Se hälyttää uudelleen, kun hinta on käynyt takaisin tavoitteessa tai kun annat uuden tavoitteen.

## One watchlist

watchlists-copy-id = Kopioi hintavahdin tunnus
watchlists-history = Hintahistoria
watchlists-no-prices = Ei vielä hintoja
watchlists-no-prices-advice = Kaavio alkaa tuotteen ensimmäisestä tarjouksesta.
watchlists-as-table = Näytä taulukkona
watchlists-chart-summary = Paras tarjous ({ $currency }) { $date } alkaen: alin { $lowest }, ylin { $highest }, nyt { $latest }
watchlists-chart-summary-no-offer = Paras tarjous ({ $currency }) { $date } alkaen: alin { $lowest }, ylin { $highest }, nyt ei tarjousta
watchlists-chart-lowest = Paras tarjous, alin { $price }
watchlists-chart-target = Tavoite { $price }
watchlists-price = Hinta
watchlists-no-offer-in = Ei tarjousta valuutassa { $currency }
watchlists-with-shipping = { $price } ja toimituskulut { $shipping }
watchlists-seller = Myyjä
watchlists-alert = Hälytys
watchlists-drop-range = Hinnasta { $reference } hintaan { $price } tai alle
watchlists-sent = Lähetys
watchlists-sent-to = Osoitteeseen { $address }
watchlists-created = Luotu

## The forms

watchlists-product-hint = Sama kuin hintatiedoissa.
watchlists-condition = Hälytä, kun
watchlists-when-below = Hinta alittaa tavoitteen
watchlists-when-drop = Hinta laskee tietyn prosentin
watchlists-when-stock = Tuote on taas saatavilla
watchlists-target = Tavoitehinta
watchlists-target-hint = Koskee parasta tarjousta toimituskuluineen.
watchlists-new-target-hint = Valuutta on { $currency }. Hälytyksen jälkeen uusi tavoite virittää vahdin uudelleen.
watchlists-percent = Lasku prosentteina
watchlists-percent-hint = Tämän päivän parhaasta tarjouksesta ja sen jälkeen edellisen hälytyksen hinnasta.
watchlists-new-percent-hint = Uusi prosentti lasketaan tämän päivän parhaasta tarjouksesta.
watchlists-currency = Valuutta
watchlists-currency-hint = Tarvitaan vain, jos tuotetta myydään useassa valuutassa.
watchlists-label = Nimike
watchlists-label-hint = Valinnainen. Ilman sitä käytetään tuotteen nimeä.
watchlists-email = Sähköpostiosoite
watchlists-email-hint = Valinnainen. Ilman sitä hälytys menee päätepisteisiin, jotka tilaavat tyypin watchlist.triggered.
watchlists-language = Sähköpostin kieli
watchlists-english = englanti
watchlists-finnish = suomi
watchlists-polish = puola
watchlists-create = Luo hintavahti
watchlists-settings = Asetukset
watchlists-save = Tallenna
watchlists-pause = Keskeytä
watchlists-resume = Jatka
watchlists-delete = Poista
watchlists-delete-question = Poistetaanko hintavahti?
watchlists-delete-warning = Tätä ei voi perua. Jos haluat vain tauon hälytyksiin, keskeytä vahti.
watchlists-delete-confirm = Poista hintavahti
watchlists-give-number = anna tälle säännölle luku
watchlists-other-currency = hinnan valuutta on { $actual } eikä { $typed }
watchlists-either = { $first } tai { $second }
watchlists-open-currency = valuutta voi olla { $currencies }; anna sen koodi
watchlists-three-decimals = luvussa { $typed } on kolme desimaalia eli enemmän kuin valuutassa; kirjoita { $thousands } tai desimaalilukuna { $decimal }

## Importing. The names of the columns must be ones that the import reads.

watchlists-import-title = Tuo hintavahteja
watchlists-import-file = Taulukko
watchlists-import-hint = Xlsx- tai CSV-tiedosto, jossa on rivi kullekin hintavahdille. Jo olemassa olevat jäävät ennalleen.
watchlists-import-product-about = Tuotteen tunnus, sama kuin hintatiedoissa.
watchlists-import-target = Tavoitehinta
watchlists-import-target-about = Esimerkiksi 249,99 tai 1 249,90 €. Tai jompikumpi seuraavista.
watchlists-import-percent = Prosentti
watchlists-import-percent-about = Lasku tämän päivän parhaasta tarjouksesta, esimerkiksi 10.
watchlists-import-condition = Ehto
watchlists-import-condition-about = Tarvitaan vain ehtoa ”taas saatavilla” varten.
watchlists-import-email = Sähköposti
watchlists-import-email-about = Valinnainen. Ilman sitä hälytys menee päätepisteisiisi.
watchlists-import-others = Muut
watchlists-import-others-about = Valuutta, Otsikko ja Kieli ovat valinnaisia. Sarakkeiden nimet voivat olla myös englanniksi tai puolaksi.
watchlists-import-back = Takaisin luetteloon
watchlists-import-choose = valitse tiedosto
watchlists-import-too-long = tämä sivu ottaa kerralla enintään { $most } riviä; jaa tiedosto osiin
watchlists-import-existing = { $count } oli jo olemassa.
watchlists-import-unread = Lukematta jäi: { $places }.
watchlists-import-sheet = välilehti { $sheet }
watchlists-import-column = sarake { $column }
watchlists-import-column-of-sheet = sarake { $column } välilehdellä { $sheet }
watchlists-import-rows = Rivit
watchlists-import-where = Sijainti
watchlists-import-result = Tulos
watchlists-import-row = Rivi { $row }
watchlists-import-row-of-sheet = Rivi { $row } välilehdellä { $sheet }
watchlists-import-row-created = Luotu
watchlists-import-row-existed = Oli jo olemassa
watchlists-import-created = { $count } { $count ->
    [one] hintavahti
   *[other] hintavahtia
} luotu
watchlists-import-refused = Korjaa { $count } { $count ->
    [one] rivi
   *[other] riviä
} ja tuo sitten koko tiedosto uudelleen.
