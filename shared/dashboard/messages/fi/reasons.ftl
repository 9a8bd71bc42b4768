## Any field

reason-one-line = anna 1–{ $most } merkkiä yhdellä rivillä
reason-out-of-range = anna { $least }–{ $most }
reason-too-many = anna enintään { $most }
reason-too-many-characters = anna enintään { $most } merkkiä
reason-too-many-bytes = lyhennä teksti enintään { $most } tavuun
reason-characters-out-of-range = anna 1–{ $most } merkkiä
reason-not-a-name = anna 1–128 merkkiä: ASCII-kirjaimia, numeroita tai merkkejä . _ - : @ + |
reason-not-an-address = anna yksi osoite, kuten nimi@example.com
reason-not-confirmed = vahvista, jos haluat jatkaa
reason-malformed-id = anna tunnus kokonaan ja muuttamattomana
reason-malformed-time = kirjoita aika RFC 3339 -muodossa aikavyöhykkeineen, kuten 2026-03-01T12:00:00Z
reason-malformed-time-or-date = { $reason }, tai päivämäärä, kuten 2026-03-01
reason-end-before-start = anna aika, joka on jakson alun ({ $field }) jälkeen
reason-until-before-since = anna aika, joka on jakson alun jälkeen
reason-malformed-offset = linkki luettelon tälle sivulle on vioittunut; palaa luettelon alkuun
reason-nested-too-deep = sisäkkäisiä tasoja on yli { $most }; yksinkertaista rakennetta
reason-compressed = koodausta { $encoding } ei tueta; lähetä sisältö pakkaamattomana
reason-form-reused = tämä lomake on jo lähetetty eri tiedoilla; lataa sivu uudelleen ja yritä uudestaan
reason-unknown-time-zone = anna aikavyöhykkeen nimi, kuten Europe/Helsinki

## Signing in, and what a sign-in may do

reason-unknown-key = avain on tuntematon, mitätöity tai vanhentunut
reason-spent-link = linkki on jo käytetty tai vanhentunut; pyydä uusi
reason-operator-key = tämä on ylläpitäjän avain; kirjaudu työtilan avaimella
reason-session-ended = istunto on päättynyt; kirjaudu uudelleen
reason-lacks-capability = tähän tarvitaan oikeus { $capability }
reason-lacks-scope = käytä työtilan avainta, jolla on oikeus { $scope }
reason-lacks-operator-scope = käytä ylläpitäjän avainta, jolla on oikeus { $scope }

## Plans and limits

reason-lacks-entitlement = sopimukseesi ei kuulu webhookien hallinta; pyydä laajempaa sopimusta
reason-over-plan-limit = sopimuksesi { $reason } on { $most }, mutta tarve on { $count }; poista osa tai pyydä laajempaa sopimusta
reason-over-plan-limit-endpoints = päätepisteiden enimmäismäärä
reason-over-plan-limit-items = seurattavien kohteiden enimmäismäärä
reason-over-plan-limit-watchlists = hintavahtien enimmäismäärä
reason-too-many-requests = tämä työtila saa tehdä { $most } { $most ->
    [one] pyynnön
   *[other] pyyntöä
} sekunnissa; odota hetki ja yritä uudelleen
reason-storage-used-up = työtilan muutokset ovat täyttäneet sopimuksen päiväkiintiön ({ $most } Mt); yritä uudelleen keskiyön (UTC) jälkeen
reason-plan-expired = sopimus on päättynyt; uusi se, jotta voit selata historiaa
reason-month-out-of-range = anna kuukausi väliltä { $first } – { $last }

## What does not exist. The reason in each is "no such", so that the noun can be in its own message and case.

reason-no-such = ei ole
reason-no-endpoint = tällaista päätepistettä { $reason }
reason-no-delivery = tällaista toimitusta { $reason }
reason-no-event = tällaista tapahtumaa { $reason }
reason-no-event-type = tällaista tapahtumatyyppiä { $reason }
reason-no-incident = tässä päätepisteessä { $reason } tällaista häiriötä
reason-no-job = tällaista tehtävää { $reason }
reason-no-payload = tätä sisältöä { $reason } enää
reason-no-watch = tällaista seurantaa { $reason }
reason-no-watchlist = tällaista hintavahtia { $reason }
reason-no-workspace = tällaista työtilaa { $reason }
reason-no-link = tällaista linkkiä { $reason }
reason-no-file = tällaista tiedostoa { $reason }
reason-no-page = tällaista sivua { $reason }

## An endpoint's URL

reason-url-too-long-encoded = osoitteessa saa olla prosenttikoodattuna enintään 2048 merkkiä
reason-url-odd-characters = poista tai prosenttikoodaa välilyönnit, kenoviivat ja ohjausmerkit
reason-url-malformed = anna kokonainen HTTPS-osoite, kuten https://example.com/webhooks
reason-url-credentials = poista tunnukset osoitteesta ja lähetä ne omissa otsakkeissa
reason-url-fragment = poista osoitteesta #-merkki ja sen jälkeinen osa
reason-url-port = käytä HTTPS:ää portissa 443
reason-url-plain-http = käytä HTTPS:ää; salaamaton HTTP vaatii palveluntarjoajan luvan
reason-url-private = palvelimen osoite on yksityinen tai varattu; käytä julkista osoitetta

## An endpoint's headers, metadata, secret and rate

reason-headers-too-many = anna enintään { $most }, yhteensä enintään 16 KiB
reason-header-name = { $header } ei kelpaa otsakkeen nimeksi; käytä kirjaimia, numeroita ja yhdysmerkkejä
reason-header-reserved = otsakkeen { $header } asettaa { $reason }, tai se kuuluu yhteydelle; valitse toinen nimi
reason-header-reserved-by-sender = lähettäjä
reason-header-twice = otsake { $header } on annettu kahdesti; nimien kirjainkoolla ei ole väliä
reason-header-control-characters = otsakkeen { $header } arvon on oltava yhdellä rivillä ilman ohjausmerkkejä
reason-header-not-ascii = otsakkeen { $header } arvon on oltava tulostettavia ASCII-merkkejä yhdellä rivillä
reason-header-too-long = otsakkeen { $header } arvo saa olla enintään { $most } tavua
reason-metadata-too-large = nimet ja arvot vievät { $count } tavua, mutta yläraja on 4096
reason-metadata-name = { $name } ei kelpaa nimeksi; anna teksti yhdellä rivillä
reason-secret-malformed = anna 16–512 tulostettavaa ASCII-merkkiä
reason-secret-spaces = poista välilyönnit alusta ja lopusta, sillä niistä tulisi osa avainta
reason-secret-malformed-ed25519 = anna whsk_-alun jälkeen base64-muodossa ed25519-siemen ja sen julkinen avain, yhteensä 64 tavua
reason-secret-public-key = whpk_ on julkinen avain, jolla ei voi allekirjoittaa; anna yksityinen avain, jonka alussa on whsk_
reason-secret-malformed-whsec = anna whsec_ ja sen perään 24–75 tavua base64-muodossa
reason-rotation-pending = vie ensin loppuun tai peru aloitettu salaisuuden vaihto ({ $id })
reason-rotation-unknown = salaisuuden vaihto on tuntematon, vanhentunut, peruttu tai jo tehty; aloita uusi vaihto
reason-rate-out-of-range = anna 1–10 000 tai jätä tyhjäksi, jos et halua rajaa

## An endpoint's state

reason-endpoint-inactive = päätepiste
reason-endpoint-paused = { $reason } on keskeytetty; ota se ensin käyttöön
reason-endpoint-disabled = { $reason } on pois käytöstä; ota se ensin käyttöön
reason-endpoint-suspended = { $reason } on jäädytetty; uusi ensin sopimus

## Event types and test events

reason-type-malformed = { $type } ei ole tapahtumatyypin nimi; { $reason }
reason-type-malformed-remedy = käytä enintään 128:aa merkkiä (ASCII-kirjaimet, numerot, _ ja -) ja erota osat pisteillä
reason-type-unknown = tyyppiä { $type } ei ole; näet tarjolla olevat Tapahtumatyypit-osiosta
reason-type-retired = tyyppi { $type } on poistettu käytöstä, eikä siihen tule uusia tapahtumia
reason-type-silent = mikään ei vielä julkaise tyyppiä { $type }, joten tapahtumia ei tulisi; jätä se pois
reason-types-out-of-range = anna 1–{ $most } tyypin nimeä tai jokerihakua
reason-type-is-notice = { $type } on ilmoitus, jota ei lähetetä Svix-muotoiseen päätepisteeseen
reason-type-needs-watch = tyypin { $type } tapahtumat tulevat vain seurantoihin; luo seuranta, niin saat ne
reason-type-needs-endpoint = tyypin { $type } tapahtumat eivät tule seurantoihin; tilaa ne päätepisteeseen
reason-types-of-watch = seurannan tapahtumat määräytyvät sen kohteiden mukaan
reason-test-needs-watch = tyypin { $type } tapahtumat tulevat vain seurantoihin; testaa sitä seurannan webhookilla
reason-test-needs-endpoint = tyypin { $type } tapahtumat eivät tule seurantoihin; testaa sitä tavallisella päätepisteellä
reason-test-no-example = tyypillä { $type } ei ole lähetettävää esimerkkiä
reason-test-too-soon = päätepisteeseen voi lähettää yhden testin minuutissa; yritä hetken kuluttua uudelleen

## What the built-in event types are for

reason-about-test = Lähetetään yhteen päätepisteeseen, kun sen omistaja pyytää testiä.
reason-about-watchlist-triggered = Vahdittu tuote halpeni riittävästi tai tuli takaisin varastoon.
reason-about-incident-opened = Toimitukset päätepisteeseen alkoivat epäonnistua.
reason-about-incident-reminder = Häiriö jatkuu yhä vuorokauden kuluttua.
reason-about-incident-resolved = Häiriöstä kärsinyt päätepiste kuittasi toimituksen.
reason-about-endpoint-disabled = Seurannan webhook poistettiin käytöstä virheiden vuoksi.
reason-about-delivery-failed = Toimitus toiseen päätepisteeseen epäonnistui lopullisesti.

## Filters

reason-filter-not-cel = tämä ei ole kelvollinen CEL-lauseke
reason-filter-not-cel-at = CEL-syntaksivirhe sarakkeessa { $column }: { $message }
reason-filter-bad-escape = CEL-syntaksivirhe sarakkeessa { $column }: { $message }; säilytä kenoviivat lisäämällä r lainausmerkin eteen, kuten r'^\w+$'
reason-filter-too-complex = suodatin on liian monimutkainen; siinä saa olla enintään { $most } operaattoria ja { $count } sisäkkäistä suljetasoa
reason-filter-message = message-tyyppejä ei tueta
reason-filter-unknown-function = `{ $name }` ei ole käytettävissä; voit käyttää funktioita contains, startsWith, endsWith, matches, size, int, uint, double, string, has, all ja exists
reason-filter-not-a-test = tuloksen on oltava tosi tai epätosi, kuten event.data.amount >= 100
reason-filter-unknown-name = `{ $name }` on tuntematon; käytä kenttiä event.type ja event.data
reason-filter-computed-pattern = kirjoita `matches`-funktion säännöllinen lauseke suoraan merkkijonona
reason-filter-map = `map` ja `filter` eivät ole käytettävissä; käytä funktiota all, exists tai exists_one
reason-filter-arguments = funktiolla `{ $name }` on väärä määrä argumentteja; kirjoita arvo.{ $call }
reason-filter-not-a-number = { $value } ei ole luku
reason-filter-bytes = JSONissa ei ole tavutyyppiä; käytä merkkijonoa ilman b-kirjainta
reason-filter-type-is-no-list = event.type ei ole koskaan lista; kirjoita event.type in ['a.b', 'a.c']
reason-filter-wildcard = `*` ei ole tässä jokerimerkki; kirjoita esimerkiksi event.type.startsWith('invoice.')
reason-filter-patterns-too-large = säännölliset lausekkeet ovat liian suuria; pienennä {"{"}…{"}"}-toistomääriä, vähennä { $class }-luokkia ja kavenna (?i)-tilan merkkivälejä
reason-filter-bad-pattern = virheellinen säännöllinen lauseke: { $cause }

## A filter's values of the wrong kind. The code joins these from pieces, and $semicolon is the mark between two of them.

reason-filter-kind-boolean = totuusarvo
reason-filter-kind-number = luku
reason-filter-kind-string = merkkijono
reason-filter-kind-list = lista
reason-filter-kind-map = objekti
reason-filter-wrong-kind = ei hyväksy tämäntyyppistä arvoa ({ $reason });
reason-filter-wrong-kind-whole = suodatin { $reason } kirjoita jokainen ehto kokonaan, kuten event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-logic = operaattori `&&` tai `||` { $reason } kirjoita jokainen ehto kokonaan, kuten event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-conditional = operaattori `?` { $reason } kirjoita jokainen ehto kokonaan, kuten event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-matches = funktio `matches` { $reason } kirjoita luku ilman lainausmerkkejä tai muunna arvo funktiolla double() tai string()
reason-filter-wrong-kind-minus = operaattori `-` { $reason } kirjoita luku ilman lainausmerkkejä tai muunna arvo funktiolla double() tai string()
reason-filter-wrong-kind-arithmetic = laskutoimitus { $reason } kirjoita luku ilman lainausmerkkejä tai muunna arvo funktiolla double() tai string()
reason-filter-wrong-kind-loop = silmukka { $reason } kirjoita esimerkiksi ['a', 'b'].exists(tag, tag in event.data.tags)
reason-filter-wrong-kind-loop-test = silmukan ehto { $reason } kirjoita esimerkiksi ['a', 'b'].exists(tag, tag in event.data.tags)
reason-filter-wrong-kind-not = operaattori `!` { $reason } kun käännät ehdon, kirjoita se kokonaan sulkeisiin, kuten !(event.data.c in ['EUR'])
reason-filter-wrong-kind-size = funktio `size` { $reason } kirjoita esimerkiksi size(event.data.tags) > 0
reason-filter-wrong-kind-conversion = muunnos { $reason } kirjoita esimerkiksi double(event.data.price) < 250
reason-filter-wrong-kind-string = funktio `string` { $reason } kirjoita esimerkiksi string(event.data.id) == '7'
reason-filter-wrong-kind-plus = operaattori `+` { $reason } se laskee lukuja yhteen ja yhdistää merkkijonoja tai listoja
reason-filter-wrong-kind-field = viittaus kenttään tai indeksiin { $reason } tapahtuman kentät ovat kohdassa event.data
reason-filter-wrong-kind-order = operaattori `<` tai `>` { $reason } vertaa kahta lukua tai kahta merkkijonoa
reason-filter-wrong-kind-in = operaattori `in` { $reason } kirjoita lista hakasulkeisiin, kuten event.data.c in ['PLN'], tai etsi merkkijonon osaa contains-funktiolla
reason-filter-wrong-kind-contains = funktio `contains` { $reason } kirjoita esimerkiksi event.data.name.contains('7')
reason-filter-wrong-kind-substring = merkkijonon `contains` { $reason } kirjoita esimerkiksi event.data.name.contains('7')
reason-filter-wrong-kind-affix = funktio `startsWith` tai `endsWith` { $reason } kirjoita esimerkiksi event.data.c.startsWith('P') ja yhdistä useat ehdot ||-operaattorilla
reason-filter-chained-comparison = vertailuja ei voi ketjuttaa; kirjoita 100 <= event.data.p && event.data.p <= 200{ $semicolon } kun käännät ehdon, kirjoita se kokonaan sulkeisiin, kuten !(event.data.c in ['EUR'])
reason-filter-compared-test = suodatin { $reason } kun käännät ehdon, kirjoita se kokonaan sulkeisiin, kuten !(event.data.c in ['EUR'])
reason-filter-compared-test-remedy = vertaa { $reason }; yhdistä ehdot operaattorilla && tai ||;
reason-filter-compared-test-kinds = ehdon tulosta erityyppiseen arvoon ({ $reason })
reason-filter-mixed = suodatin { $reason } kirjoita luku ilman lainausmerkkejä tai muunna arvo funktiolla double() tai string()
reason-filter-mixed-comparison = vertaa erityyppisiä arvoja ({ $reason });
reason-filter-mixed-sum = laskee yhteen erityyppisiä arvoja ({ $reason });
reason-filter-mixed-and = ja
reason-filter-mixed-null-number = null { $reason } luku
reason-filter-mixed-null-string = null { $reason } merkkijono
reason-filter-mixed-null-list = null { $reason } lista
reason-filter-mixed-null-map = null { $reason } objekti
reason-filter-mixed-number-null = luku { $reason } null
reason-filter-mixed-number-string = luku { $reason } merkkijono
reason-filter-mixed-number-list = luku { $reason } lista
reason-filter-mixed-number-map = luku { $reason } objekti
reason-filter-mixed-string-null = merkkijono { $reason } null
reason-filter-mixed-string-number = merkkijono { $reason } luku
reason-filter-mixed-string-list = merkkijono { $reason } lista
reason-filter-mixed-string-map = merkkijono { $reason } objekti
reason-filter-mixed-list-null = lista { $reason } null
reason-filter-mixed-list-number = lista { $reason } luku
reason-filter-mixed-list-string = lista { $reason } merkkijono
reason-filter-mixed-list-map = lista { $reason } objekti
reason-filter-mixed-map-null = objekti { $reason } null
reason-filter-mixed-map-number = objekti { $reason } luku
reason-filter-mixed-map-string = objekti { $reason } merkkijono
reason-filter-mixed-map-list = objekti { $reason } lista

## Retries, recoveries and replays

reason-retry-not-failed = vain epäonnistunutta toimitusta voi yrittää uudelleen
reason-retry-endpoint-inactive = päätepiste ei ole aktiivinen; ota se ensin käyttöön, jos se on yhä olemassa
reason-retry-endpoint-changed = päätepisteen osoite tai tapahtumat ovat muuttuneet jonoon lisäämisen jälkeen; käytä palautusta
reason-retry-source-invalid = toimituksen lähdetiedot on korvattu tai ne ovat vanhentuneet
reason-retry-alert-withdrawn = hälytys on jo tullut toisessa toimituksessa, tai sen hintavahti on keskeytetty tai poistettu
reason-retry-payload-erased = tapahtuman sisältö on poistettu
reason-payload-erased = tämän tapahtuman sisältö on poistettu
reason-retry-limit = toimitusta voi yrittää uudelleen kolmesti seitsemän päivän kuluessa sen luomisesta
reason-recovery-nothing-chosen = valitse epäonnistuneet, väliin jääneet tai molemmat
reason-replay-not-an-event = { $id } ei ole tapahtuman tunnus, jonka alussa on evt_
reason-replay-too-many-types = anna 1–{ $most } tai jätä tyhjäksi
reason-replay-limit = työtilassa on tänään lähetetty uudelleen miljoona tapahtumaa; yritä uudelleen keskiyön (UTC) jälkeen

## Why an endpoint did or did not get an event

reason-missed-not-an-event = anna tapahtuman tunnus, jonka alussa on evt_
reason-missed-queued = Toimitus lisättiin jonoon. Sen yrityksistä näet, miten sille kävi.
reason-missed-long-ago = { $reason } Tapahtuma on yli 30 päivää vanha, joten vastaus perustuu vanhimpiin tallessa oleviin asetuksiin.
reason-missed-history-only = Tapahtuma vain ladattiin historiaan, eikä sitä lähetetty kenellekään.
reason-missed-too-early = Tapahtuma otettiin vastaan ennen tämän päätepisteen tai seurannan luomista.
reason-missed-endpoint-deleted = Päätepiste oli jo poistettu, kun tapahtuma otettiin vastaan.
reason-missed-no-webhook = Seurannalla ei ollut webhookia, kun tapahtuma otettiin vastaan.
reason-missed-payload-erased = Tapahtuman sisältö on poistettu, eikä tapahtumaa enää käsitellä.
reason-missed-filtered-out = Tapahtuma ei vastannut päätepisteen suodatinta.
reason-missed-suspended = Sopimus oli päättynyt, tai seurattavia kohteita oli enemmän kuin se salli. Tällaisia tapahtumia ei lähetetä jälkikäteen.
reason-missed-paused = Päätepiste oli keskeytetty. Ota se käyttöön ja palauta väliin jääneet tapahtumat seitsemän päivän kuluessa.
reason-missed-disabled = Päätepiste oli poistettu käytöstä virheiden vuoksi. Ota se käyttöön ja palauta väliin jääneet tapahtumat seitsemän päivän kuluessa.
reason-missed-no-record = Tapahtuma kuului tälle päätepisteelle. Sen toimitus luodaan pian, tai sitä ei enää säilytetä.
reason-missed-feed-type = Tämän tyypin tapahtumat tulevat vain seurantoihin.
reason-missed-for-others = Tapahtuma oli tarkoitettu muille päätepisteille.
reason-missed-test-of-another = Tapahtuma oli toisen päätepisteen testi.
reason-missed-other-channels = Tapahtuma ei kuulunut mihinkään päätepisteen kanavista.
reason-missed-not-subscribed = Päätepiste ei ollut tilannut tämän tyypin tapahtumia.
reason-missed-workspace-type = Tämän tyypin tapahtumat tulevat vain tavallisiin päätepisteisiin, eivät seurantoihin.
reason-missed-watch-deleted = Seuranta on poistettu.
reason-missed-not-matched = Mikään seurannan silloisista kohteista ei vastannut tapahtuman tyyppiä ja paikkaa.

## Watches and their items

reason-items-out-of-range = seurannassa voi olla 1–{ $most } kohdetta, ja tähän tulisi { $count }
reason-item-unknown = seurannassa ei ole kohdetta { $id }
reason-item-no-types = valitse vähintään yksi tai jätä tyhjäksi, niin saat kaikki
reason-item-cannot-match = tapahtumissa { $types } ei ole mitään, mihin tämä kohde voisi osua; jätä ne pois tai käytä toisenlaista kohdetta
reason-key-too-long = avaimen pituus voi olla 1–{ $most } tavua
reason-place-unknown = { $place } ei ole tunnettujen { $reason }
reason-place-unknown-parcel = kiinteistöjen joukossa; tarkista tunnus, sillä se muuttuu, kun kiinteistö jaetaan tai yhdistetään
reason-place-unknown-district = kuntien joukossa; seuraa koko kaupunkia tai aluetta
reason-place-unknown-municipality = kuntien joukossa; tarkista koodi

## Parcel ids and municipality codes

reason-parcel-malformed = { $id } ei ole kokonainen kiinteistön tunnus, { $reason }
reason-parcel-malformed-examples = kuten 146510_8.0502.1/3 tai 066301_1.0021.AR_10.5/1
reason-municipality-malformed = { $code } ei ole kuusi- tai seitsennumeroinen kuntakoodi; { $reason }
reason-municipality-no-province = { $code } ei ala voivodikunnan koodilla eli parillisella luvulla 02–32; { $reason }
reason-municipality-lost-zero = taulukko-ohjelma on voinut pudottaa etunollan, jolloin koodista ”0602062” tulee 602062
reason-municipality-zeros = koodissa { $code } on piirikunnan tai kunnan kohdalla 00, joten se ei tarkoita mitään kuntaa
reason-municipality-unknown-kind = { $code } päättyy tuntemattomaan kuntatyyppiin; seitsemäs numero on 1–5, 8 tai 9, ja sen voi jättää pois
reason-municipality-ambiguous = { $code } on moniselitteinen: taulukko-ohjelma on voinut pudottaa etunollan koodista ”0{ $digits }”; anna kaikki seitsemän numeroa
reason-municipality-no-county = koodin { $code } kolmas ja neljäs numero eivät tarkoita mitään piirikuntaa; anna kunnan TERYT-koodi (TERC)
reason-municipality-not-a-district = { $code } päättyy kaupunginosan tavoin numeroon 8 tai 9 mutta ei kuulu mihinkään kaupunkiin; tarkista koodi
reason-municipality-is-a-district = { $code } on kaupunginosa, joten sen seitsemäs numero on 8 tai 9

## Areas and GeoJSON

reason-geojson-invalid = tämä ei ole kelvollista GeoJSONia: { $reason }
reason-geojson-no-coordinates = geometriassa on oltava kenttä `coordinates`
reason-geojson-bad-coordinates = kentässä `coordinates` { $reason }
reason-geojson-short-position = pisteellä on oltava pituus- ja leveysaste
reason-geojson-short-position-at = pisteellä on oltava pituus- ja leveysaste ({ $place })
reason-geojson-crs = koordinaatisto (`crs`) on projisoitu tai muu kuin WGS 84 tai ETRS89; vie aineisto EPSG:4326-koordinaatistossa
reason-geojson-partial = { $reason }; vie koko taso
reason-geojson-cut-short = tiedoston mukaan vienti on jäänyt kesken ({ $reason })
reason-geojson-transfer-limit = siinä on `exceededTransferLimit`
reason-geojson-missing-features = siinä on { $count }/{ $most } kohdetta
reason-geojson-next-link = siinä on `next`-linkki
reason-box-malformed = { $reason }; suorakulmio ei voi ylittää 180. pituuspiiriä
reason-box-malformed-remedy = anna länsi, etelä, itä ja pohjoinen asteina, kumpikin pari nousevassa järjestyksessä
reason-shape-not-an-area = anna Polygon tai MultiPolygon; tee pisteestä tai viivasta alue puskuroimalla
reason-shape-flat = monikulmiolla ei ole pinta-alaa: sen kehä on litteä tai reiät täyttävät sen
reason-shape-empty = alue on tyhjä; anna vähintään yksi geometria
reason-shape-outside-coverage = alue on kokonaan palvelun kattavuuden { $bounds } ulkopuolella; { $reason }
reason-shape-swapped-axes = akselit ovat ehkä väärin päin: GeoJSONissa on ensin pituusaste ja sitten leveysaste
reason-shape-too-many-vertices = kuviossa on yli { $most } kulmapistettä; yksinkertaista sitä
reason-shape-bad-vertex = [{ $x }, { $y }] ei ole pituus- ja leveysaste: { $reason }
reason-shape-longitude = pituusasteet ovat välillä -180…180; jaa kuvio kahtia 180. pituuspiirin kohdalta
reason-shape-projected = koordinaatit näyttävät projisoiduilta, tai akselit ovat väärin päin; vie ne EPSG:4326-koordinaatistossa
reason-shape-antimeridian = reuna pituusasteelta { $start } asteelle { $end } saattaa ylittää 180. pituuspiirin; jaa kuvio siitä kahtia tai lisää välille kulmapiste, jos reuna kiertää pidempää kautta
reason-shape-short-ring = kehässä on alle kolme erillistä kulmapistettä; korjaa geometria
reason-shape-crosses-itself = kehä leikkaa itsensä lähellä pistettä [{ $x }, { $y }]; korjaa geometria

## The history

reason-history-malformed-id = anna tapahtuman tunnus kokonaan ja muuttamattomana
reason-history-workspace-type = tyypin { $type } tapahtumia ei tallenneta historiaan
reason-history-degrees = anna { $reason } asteina ja käytä desimaalipistettä
reason-history-degrees-box = länsi,etelä,itä,pohjoinen
reason-history-degrees-point = pituus,leveys

## Watchlists

reason-unsubscribed = tämä osoite on perunut tilauksen; jätä se pois tai lisää yksittäinen hintavahti, jos osoitteen haltija pyytää viestejä uudelleen
reason-watchlist-no-mail = sähköposti ei ole täällä käytössä; käytä webhookia
reason-watchlist-unknown-product = missään ajantasaisessa lähteessä ei ole hintaa tälle tuotteelle; tarkista tunnus tai yritä seuraavan päivityksen jälkeen
reason-watchlist-other-currency = tuotteella ei ole tarjouksia valuutassa { $code }; tarjolla on vain { $codes }
reason-watchlist-several-currencies = tuotteella on tarjouksia useassa valuutassa ({ $codes }); valitse yksi
reason-watchlist-needless-address = webhook-kanavalle ei anneta osoitetta
reason-watchlist-no-address = sähköpostikanava tarvitsee osoitteen
reason-watchlist-no-threshold = ehto ”{ $reason }” tarvitsee tämän arvon
reason-watchlist-needless-threshold = ehdolle ”{ $reason }” ei anneta tätä arvoa
reason-watchlist-condition-target = tavoitehinta
reason-watchlist-condition-percent = prosenttilasku
reason-watchlist-condition-stock = taas saatavilla
reason-watchlist-zero-target = hinta ei voi laskea alle nollan, joten anna nollaa suurempi luku
reason-watchlist-unconfirmed = tämän hintavahdin tallennusta ei voitu vahvistaa; tuo tiedosto uudelleen
reason-choice-unknown = arvoa { $value } ei tunnistettu; { $reason }
reason-choice-of-conditions = kirjoita tavoitehinta, prosenttilasku tai taas saatavilla
reason-choice-of-channels = kirjoita sähköposti tai webhook
reason-choice-of-languages = kirjoita en, fi tai pl

## Prices, percentages and currencies

reason-price-comma = luvussa { $value } on pilkku; käytä desimaalipistettä äläkä erota tuhansia, kuten 1249.99
reason-price-negative = { $value } on negatiivinen; hinnan on oltava vähintään nolla
reason-price-not-a-decimal = { $value } ei ole hinta; anna enintään 28-numeroinen luku, kuten 249.99
reason-price-malformed = { $value } ei ole hinta; kirjoita esimerkiksi 1 249,90 tai 1249.90
reason-price-stray-word = { $value } ei ole hinta, koska { $word } ei ole valuutta; jätä se pois
reason-price-ambiguous = { $value } voi tarkoittaa tuhansia tai kolmea desimaalia; { $reason }
reason-price-ambiguous-remedy = kirjoita { $thousands } tai desimaalilukuna { $decimal }0
reason-price-not-whole-units = { $value } tarkoittaa valuutan osia tai kerrannaisia; kirjoita hinnat perusyksikköinä, kuten 19,99
reason-percent-malformed = { $value } ei kelpaa prosenttiluvuksi; anna luku, joka on yli 0 ja alle 100, kuten 10 tai 7,5
reason-percent-ambiguous = { $value } voi olla { $hundredfold } % tai { $percent } %; kirjoita jompikumpi prosenttimerkin kanssa
reason-currency-unknown = { $value } ei ole valuutta; anna ISO-koodi, kuten EUR
reason-currency-conflict = valuutaksi on annettu sekä { $code } että { $other }; jätä vain yksi
reason-currency-conflict-of-two = valuutaksi on annettu sekä { $code } että { $code1 } tai { $code2 }; jätä vain yksi
reason-currency-conflict-of-four = valuutaksi on annettu sekä { $code } että { $code1 }, { $code2 }, { $code3 } tai { $code4 }; jätä vain yksi
reason-currency-conflict-of-seven = valuutaksi on annettu sekä { $code } että { $code1 }, { $code2 }, { $code3 }, { $code4 }, { $code5 }, { $code6 } tai { $code7 }; jätä vain yksi
reason-currency-open-of-two = valuutta voi olla { $code1 } tai { $code2 }; { $reason }
reason-currency-open-of-four = valuutta voi olla { $code1 }, { $code2 }, { $code3 } tai { $code4 }; { $reason }
reason-currency-open-of-seven = valuutta voi olla { $code1 }, { $code2 }, { $code3 }, { $code4 }, { $code5 }, { $code6 } tai { $code7 }; { $reason }
reason-currency-open-remedy = anna sen koodi sarakkeessa, jonka otsikko on Valuutta

## Spreadsheets

reason-file-unreadable = tiedostoa ei voi lukea: { $reason }
reason-file-old-or-locked = se on vanha .xls-työkirja tai suojattu salasanalla; tallenna se .xlsx-muodossa ilman salasanaa tai CSV-muodossa
reason-file-damaged = se ei ole CSV- tai xlsx-tiedosto, tai se on vioittunut; avaa se ja tallenna .xlsx- tai CSV-muodossa
reason-file-encoding = se ei ole UTF-8-muotoinen, ja sen erikoismerkit voi lukea kahdella tavalla; tallenna se CSV UTF-8- tai .xlsx-muodossa
reason-file-too-large = se on liian suuri; kopioi vain tarvitsemasi rivit ja sarakkeet uuteen tiedostoon
reason-file-open-quotation = rivillä { $row } on lainausmerkki ilman paria; poista se
reason-file-no-headings = tiedostossa ei ole otsikkoriviä; siinä on oltava Tuote sekä Tavoitehinta, Prosentti tai Ehto
reason-file-no-rows = tiedostossa on otsikot mutta ei rivejä niiden alla
reason-columns-alike = sarakkeet { $first } ja { $second } tarkoittavat tässä samaa; poista toinen tai nimeä se uudelleen
reason-columns-alike-of-sheet = taulukon { $sheet } sarakkeet { $first } ja { $second } tarkoittavat tässä samaa; poista toinen tai nimeä se uudelleen
reason-column-of-addresses = { $reason } sisältää sähköpostiosoitteita; anna sille otsikko Sähköposti, niin hälytykset lähetetään niihin, tai poista se
reason-column-of-numbers = myös { $reason } sisältää lukuja; anna tavoitehintojen sarakkeelle otsikko Tavoitehinta
reason-where-column = sarake { $letters } ({ $heading })
reason-where-column-of-sheet = sarake { $letters } ({ $heading }) { $reason }
reason-where-of-sheet = taulukossa { $sheet }
reason-where-sheet = taulukko { $sheet }
reason-where-row-of-sheet = { $count } taulukossa { $sheet }
reason-row-no-product = tuote puuttuu; lisää se tai poista rivi
reason-row-too-wide = { $value } on sarakkeessa { $letters }, jolla ei ole otsikkoa; lisää otsikko tai kirjoita pilkun sisältävä arvo lainausmerkkeihin
reason-row-runs-on = solu jatkuu seuraaville riveille; etsi ylimääräinen "-merkki
reason-row-two-rules = rivillä on sekä tavoitehinta että prosentti; jätä vain toinen tai anna kummallekin oma rivi
reason-row-no-rule = tavoitehinta tai prosentti puuttuu; lisää jompikumpi tai anna ehdoksi taas saatavilla
reason-row-needs-target = tämä ehto tarvitsee tavoitehinnan, ei prosenttia
reason-row-needs-percent = tämä ehto tarvitsee prosentin, ei tavoitehintaa
reason-row-needs-neither = ehdolle ”taas saatavilla” ei anneta tavoitehintaa eikä prosenttia
reason-cell-stored-as-number = { $id } on tallennettu lukuna, joka voi näkyä taulukossa toisin; muotoile sarake tekstiksi ja täytä se uudelleen
reason-cell-odd-format = luvun { $value } muotoilussa on { $label }, joka ei ole valuutta; muotoile solu luvuksi
reason-cell-not-an-address = { $value } ei ole yksittäinen osoite, kuten nimi@example.com
