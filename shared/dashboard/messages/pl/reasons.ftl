## Any field

reason-one-line = podaj od 1 do { $most } znaków, w jednym wierszu
reason-out-of-range = podaj od { $least } do { $most }
reason-too-many = podaj najwyżej { $most }
reason-too-many-characters = podaj najwyżej { $most } { $most ->
    [one] znak
    [few] znaki
   *[many] znaków
}
reason-too-many-bytes = skróć tekst do { $most } bajtów
reason-characters-out-of-range = podaj od 1 do { $most } znaków
reason-not-a-name = podaj od 1 do 128 znaków: liter ASCII, cyfr lub . _ - : @ + |
reason-not-an-address = podaj jeden adres, np. nazwa@example.com
reason-not-confirmed = potwierdź, aby kontynuować
reason-malformed-id = podaj identyfikator w pełnej, niezmienionej postaci
reason-malformed-time = zapisz czas w formacie RFC 3339 ze strefą, np. 2026-03-01T12:00:00Z
reason-malformed-time-or-date = { $reason }, albo podaj datę, np. 2026-03-01
reason-end-before-start = podaj czas późniejszy niż początek okresu ({ $field })
reason-until-before-since = podaj czas późniejszy niż początek okresu
reason-malformed-offset = link do tej strony listy jest uszkodzony; wróć na jej początek
reason-nested-too-deep = zagnieżdżenie przekracza { $most } { $most ->
    [one] poziom
    [few] poziomy
   *[many] poziomów
}; uprość strukturę
reason-compressed = kodowanie { $encoding } nie jest obsługiwane; wyślij treść bez kompresji
reason-form-reused = ten formularz wysłano już z inną treścią; odśwież stronę i spróbuj ponownie
reason-unknown-time-zone = podaj nazwę strefy czasowej, np. Europe/Warsaw

## Signing in, and what a sign-in may do

reason-unknown-key = klucz jest nieznany, został unieważniony albo wygasł
reason-spent-link = link został już użyty albo wygasł; poproś o nowy
reason-operator-key = to klucz operatora; zaloguj się kluczem konta
reason-session-ended = sesja wygasła; zaloguj się ponownie
reason-lacks-capability = to wymaga uprawnienia { $capability }
reason-lacks-scope = użyj klucza konta z uprawnieniem { $scope }
reason-lacks-operator-scope = użyj klucza operatora z uprawnieniem { $scope }

## Plans and limits

reason-lacks-entitlement = Twój plan nie obejmuje zarządzania webhookami; poproś o wyższy plan
reason-over-plan-limit = { $reason } w Twoim planie to { $most }, a potrzeba { $count }; usuń część albo poproś o wyższy plan
reason-over-plan-limit-endpoints = limit punktów końcowych
reason-over-plan-limit-items = limit obserwowanych pozycji
reason-over-plan-limit-watchlists = limit alertów cenowych
reason-too-many-requests = to konto może wysyłać { $most } { $most ->
    [one] żądanie
    [few] żądania
   *[many] żądań
} na sekundę; odczekaj chwilę i spróbuj ponownie
reason-storage-used-up = zmiany na tym koncie wyczerpały dzienny limit planu, czyli { $most } MB; spróbuj ponownie po północy czasu UTC
reason-plan-expired = plan wygasł; odnów go, aby przeglądać historię
reason-month-out-of-range = podaj miesiąc od { $first } do { $last }

## What does not exist. The reason in each is "no such", so that the noun can be in its own message and case.

reason-no-such = nie ma
reason-no-endpoint = { $reason } takiego punktu końcowego
reason-no-delivery = { $reason } takiego doręczenia
reason-no-event = { $reason } takiego zdarzenia
reason-no-event-type = { $reason } takiego typu zdarzenia
reason-no-incident = { $reason } takiego incydentu w tym punkcie końcowym
reason-no-job = { $reason } takiego zadania
reason-no-payload = tej treści już { $reason }
reason-no-watch = { $reason } takiej obserwacji
reason-no-watchlist = { $reason } takiego alertu cenowego
reason-no-workspace = { $reason } takiego konta
reason-no-link = { $reason } takiego linku
reason-no-file = { $reason } takiego pliku
reason-no-page = { $reason } takiej strony

## An endpoint's URL

reason-url-too-long-encoded = po zakodowaniu znaków specjalnych adres może mieć najwyżej 2048 znaków
reason-url-odd-characters = usuń z adresu spacje, ukośniki wsteczne i znaki sterujące albo zakoduj je procentowo
reason-url-malformed = podaj pełny adres HTTPS, np. https://example.com/webhooks
reason-url-credentials = usuń z adresu dane logowania i przekaż je we własnych nagłówkach
reason-url-fragment = usuń z adresu znak # i to, co po nim następuje
reason-url-port = użyj HTTPS na porcie 443
reason-url-plain-http = użyj HTTPS; zwykły HTTP wymaga zgody dostawcy
reason-url-private = ten host wskazuje adres prywatny lub zastrzeżony; użyj publicznego

## An endpoint's headers, metadata, secret and rate

reason-headers-too-many = podaj najwyżej { $most }, łącznie do 16 KiB
reason-header-name = { $header } nie jest nazwą nagłówka; użyj liter, cyfr i łączników
reason-header-reserved = nagłówek { $header } ustawia { $reason } albo należy on do połączenia; wybierz inną nazwę
reason-header-reserved-by-sender = nadawca
reason-header-twice = nagłówek { $header } podano dwa razy; wielkość liter w nazwach nie ma znaczenia
reason-header-control-characters = wartość nagłówka { $header } musi być w jednym wierszu, bez znaków sterujących
reason-header-not-ascii = wartość nagłówka { $header } musi składać się z drukowalnych znaków ASCII, w jednym wierszu
reason-header-too-long = wartość nagłówka { $header } może mieć najwyżej { $most } { $most ->
    [one] bajt
    [few] bajty
   *[many] bajtów
}
reason-metadata-too-large = nazwy i wartości zajmują { $count } { $count ->
    [one] bajt
    [few] bajty
   *[many] bajtów
}, a limit to 4096
reason-metadata-name = { $name } nie może być nazwą; podaj tekst w jednym wierszu
reason-secret-malformed = podaj od 16 do 512 drukowalnych znaków ASCII
reason-secret-spaces = usuń spacje z początku i końca, bo stałyby się częścią klucza
reason-secret-malformed-ed25519 = po whsk_ podaj w base64 ziarno ed25519 i jego klucz publiczny, łącznie 64 bajty
reason-secret-public-key = whpk_ to klucz publiczny, którym nie da się podpisywać; podaj prywatny, zaczynający się od whsk_
reason-secret-malformed-whsec = podaj whsec_, a po nim od 24 do 75 bajtów w base64
reason-rotation-pending = najpierw aktywuj lub anuluj rozpoczętą wymianę sekretu ({ $id })
reason-rotation-unknown = ta wymiana sekretu nie istnieje, wygasła, została anulowana albo już obowiązuje; rozpocznij nową
reason-rate-out-of-range = podaj od 1 do 10 000 albo zostaw puste pole, aby nie było limitu

## An endpoint's state

reason-endpoint-inactive = punkt końcowy
reason-endpoint-paused = { $reason } jest wstrzymany; najpierw go wznów
reason-endpoint-disabled = { $reason } jest wyłączony; najpierw go włącz
reason-endpoint-suspended = { $reason } jest zawieszony; najpierw odnów plan

## Event types and test events

reason-type-malformed = { $type } nie jest nazwą typu zdarzenia; { $reason }
reason-type-malformed-remedy = użyj najwyżej 128 znaków: liter ASCII, cyfr, _ i -, w członach rozdzielonych kropkami
reason-type-unknown = nie ma typu { $type }; dostępne znajdziesz w dziale Typy zdarzeń
reason-type-retired = typ { $type } został wycofany i nie ma nowych zdarzeń
reason-type-silent = nic jeszcze nie publikuje zdarzeń { $type }, więc żadne by nie nadeszło; pomiń ten typ
reason-types-out-of-range = podaj od 1 do { $most } nazw typów lub wzorców
reason-type-is-notice = { $type } to powiadomienie, którego punkt końcowy w formacie Svix nie otrzymuje
reason-type-needs-watch = zdarzenia { $type } trafiają tylko do obserwacji; utwórz obserwację, aby je otrzymywać
reason-type-needs-endpoint = zdarzenia { $type } nie trafiają do obserwacji; zasubskrybuj je w punkcie końcowym
reason-types-of-watch = o zdarzeniach obserwacji decydują jej pozycje
reason-test-needs-watch = zdarzenia { $type } trafiają tylko do obserwacji; przetestuj je na webhooku obserwacji
reason-test-needs-endpoint = zdarzenia { $type } nie trafiają do obserwacji; przetestuj je na zwykłym punkcie końcowym
reason-test-no-example = typ { $type } nie ma przykładu do wysłania
reason-test-too-soon = punkt końcowy przyjmuje jeden test na minutę; spróbuj ponownie za chwilę

## What the built-in event types are for

reason-about-test = Wysyłane do jednego punktu końcowego, gdy jego właściciel zleci test.
reason-about-watchlist-triggered = Obserwowany produkt wystarczająco staniał albo jest znów dostępny.
reason-about-incident-opened = Doręczenia do punktu końcowego przestały się udawać.
reason-about-incident-reminder = Po upływie doby incydent nadal trwa.
reason-about-incident-resolved = Punkt końcowy, który nie działał, potwierdził doręczenie.
reason-about-endpoint-disabled = Webhook obserwacji został wyłączony z powodu błędów.
reason-about-delivery-failed = Doręczenie do innego punktu końcowego ostatecznie się nie udało.

## Filters

reason-filter-not-cel = to nie jest poprawne wyrażenie CEL
reason-filter-not-cel-at = błąd składni CEL w kolumnie { $column }: { $message }
reason-filter-bad-escape = błąd składni CEL w kolumnie { $column }: { $message }; aby zachować ukośniki wsteczne we wzorcu, wstaw r przed cudzysłowem, np. r'^\w+$'
reason-filter-too-complex = filtr jest zbyt złożony; użyj najwyżej { $most } operatorów i { $count } poziomów nawiasów
reason-filter-message = komunikaty (typy message) nie są obsługiwane
reason-filter-unknown-function = funkcja `{ $name }` jest niedostępna; użyj contains, startsWith, endsWith, matches, size, int, uint, double, string, has, all lub exists
reason-filter-not-a-test = wynikiem musi być prawda lub fałsz, np. event.data.amount >= 100
reason-filter-unknown-name = nazwa `{ $name }` jest nieznana; użyj event.type i event.data
reason-filter-computed-pattern = wzorzec dla `matches` trzeba wpisać wprost jako tekst
reason-filter-map = funkcje `map` i `filter` są niedostępne; użyj all, exists lub exists_one
reason-filter-arguments = funkcja `{ $name }` ma złą liczbę argumentów; napisz wartość.{ $call }
reason-filter-not-a-number = { $value } nie jest liczbą
reason-filter-bytes = JSON nie ma typu bajtowego; użyj tekstu, bez litery b
reason-filter-type-is-no-list = event.type nigdy nie jest listą; napisz event.type in ['a.b', 'a.c']
reason-filter-wildcard = `*` nie jest tu symbolem wieloznacznym; napisz np. event.type.startsWith('invoice.')
reason-filter-patterns-too-large = wzorce są za duże; użyj mniejszych liczb w {"{"}…{"}"}, mniej klas { $class } i węższych zakresów z (?i)
reason-filter-bad-pattern = błędny wzorzec: { $cause }

## A filter's values of the wrong kind. The code joins these from pieces, and $semicolon is the mark between two of them.

reason-filter-kind-boolean = prawda lub fałsz
reason-filter-kind-number = liczba
reason-filter-kind-string = tekst
reason-filter-kind-list = lista
reason-filter-kind-map = mapa
reason-filter-wrong-kind = nie przyjmuje wartości tego typu ({ $reason });
reason-filter-wrong-kind-whole = filtr { $reason } zapisz każdy warunek w całości, np. event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-logic = operator `&&` lub `||` { $reason } zapisz każdy warunek w całości, np. event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-conditional = operator `?` { $reason } zapisz każdy warunek w całości, np. event.data.c == 'EUR' || event.data.c == 'PLN'
reason-filter-wrong-kind-matches = funkcja `matches` { $reason } zapisz liczbę bez cudzysłowu albo zmień typ przez double() lub string()
reason-filter-wrong-kind-minus = operator `-` { $reason } zapisz liczbę bez cudzysłowu albo zmień typ przez double() lub string()
reason-filter-wrong-kind-arithmetic = działanie arytmetyczne { $reason } zapisz liczbę bez cudzysłowu albo zmień typ przez double() lub string()
reason-filter-wrong-kind-loop = pętla { $reason } napisz np. ['a', 'b'].exists(tag, tag in event.data.tags)
reason-filter-wrong-kind-loop-test = warunek pętli { $reason } napisz np. ['a', 'b'].exists(tag, tag in event.data.tags)
reason-filter-wrong-kind-not = operator `!` { $reason } aby zanegować warunek, ujmij go w całości w nawias, np. !(event.data.c in ['EUR'])
reason-filter-wrong-kind-size = funkcja `size` { $reason } napisz np. size(event.data.tags) > 0
reason-filter-wrong-kind-conversion = konwersja { $reason } napisz np. double(event.data.price) < 250
reason-filter-wrong-kind-string = funkcja `string` { $reason } napisz np. string(event.data.id) == '7'
reason-filter-wrong-kind-plus = operator `+` { $reason } dodaje liczby oraz łączy teksty lub listy
reason-filter-wrong-kind-field = odwołanie do pola lub indeksu { $reason } pola zdarzenia są w event.data
reason-filter-wrong-kind-order = operator `<` lub `>` { $reason } porównaj dwie liczby albo dwa teksty
reason-filter-wrong-kind-in = operator `in` { $reason } ujmij listę w nawiasy kwadratowe, np. event.data.c in ['PLN'], a fragmentu tekstu szukaj przez contains
reason-filter-wrong-kind-contains = funkcja `contains` { $reason } napisz np. event.data.name.contains('7')
reason-filter-wrong-kind-substring = funkcja `contains` użyta na tekście { $reason } napisz np. event.data.name.contains('7')
reason-filter-wrong-kind-affix = funkcja `startsWith` lub `endsWith` { $reason } napisz np. event.data.c.startsWith('P'), a kilka warunków połącz przez ||
reason-filter-chained-comparison = porównań nie można łączyć w łańcuch; napisz 100 <= event.data.p && event.data.p <= 200{ $semicolon } aby zanegować warunek, ujmij go w całości w nawias, np. !(event.data.c in ['EUR'])
reason-filter-compared-test = filtr { $reason } aby zanegować warunek, ujmij go w całości w nawias, np. !(event.data.c in ['EUR'])
reason-filter-compared-test-remedy = porównuje { $reason }; łącz warunki przez && lub ||;
reason-filter-compared-test-kinds = wynik warunku z wartością innego typu ({ $reason })
reason-filter-mixed = filtr { $reason } zapisz liczbę bez cudzysłowu albo zmień typ przez double() lub string()
reason-filter-mixed-comparison = porównuje wartości różnych typów ({ $reason });
reason-filter-mixed-sum = dodaje wartości różnych typów ({ $reason });
reason-filter-mixed-and = i
reason-filter-mixed-null-number = null { $reason } liczba
reason-filter-mixed-null-string = null { $reason } tekst
reason-filter-mixed-null-list = null { $reason } lista
reason-filter-mixed-null-map = null { $reason } mapa
reason-filter-mixed-number-null = liczba { $reason } null
reason-filter-mixed-number-string = liczba { $reason } tekst
reason-filter-mixed-number-list = liczba { $reason } lista
reason-filter-mixed-number-map = liczba { $reason } mapa
reason-filter-mixed-string-null = tekst { $reason } null
reason-filter-mixed-string-number = tekst { $reason } liczba
reason-filter-mixed-string-list = tekst { $reason } lista
reason-filter-mixed-string-map = tekst { $reason } mapa
reason-filter-mixed-list-null = lista { $reason } null
reason-filter-mixed-list-number = lista { $reason } liczba
reason-filter-mixed-list-string = lista { $reason } tekst
reason-filter-mixed-list-map = lista { $reason } mapa
reason-filter-mixed-map-null = mapa { $reason } null
reason-filter-mixed-map-number = mapa { $reason } liczba
reason-filter-mixed-map-string = mapa { $reason } tekst
reason-filter-mixed-map-list = mapa { $reason } lista

## Retries, recoveries and replays

reason-retry-not-failed = ponowić można tylko nieudane doręczenie
reason-retry-endpoint-inactive = punkt końcowy nie jest aktywny; najpierw go włącz, jeśli nadal istnieje
reason-retry-endpoint-changed = od dodania do kolejki zmienił się adres lub zdarzenia punktu końcowego; użyj odzyskiwania
reason-retry-source-invalid = dane źródłowe tego doręczenia zostały zastąpione albo wygasły
reason-retry-alert-withdrawn = to powiadomienie dotarło już w innym doręczeniu albo jego alert cenowy wstrzymano lub usunięto
reason-retry-payload-erased = treść zdarzenia została usunięta
reason-payload-erased = treść tego zdarzenia została usunięta
reason-retry-limit = doręczenie można ponowić trzy razy, w ciągu siedmiu dni od jego utworzenia
reason-recovery-nothing-chosen = wybierz nieudane, pominięte albo jedne i drugie
reason-replay-not-an-event = { $id } nie jest identyfikatorem zdarzenia; ten zaczyna się od evt_
reason-replay-too-many-types = podaj od 1 do { $most } albo zostaw puste pole
reason-replay-limit = na tym koncie wysłano dziś ponownie milion zdarzeń; spróbuj po północy czasu UTC

## Why an endpoint did or did not get an event

reason-missed-not-an-event = podaj identyfikator zdarzenia, zaczynający się od evt_
reason-missed-queued = Doręczenie trafiło do kolejki. Jego próby pokazują, co było dalej.
reason-missed-long-ago = { $reason } Zdarzenie ma ponad 30 dni, więc ta odpowiedź opiera się na najstarszych zachowanych ustawieniach.
reason-missed-history-only = Zdarzenie tylko wczytano do historii i nikomu go nie wysłano.
reason-missed-too-early = Zdarzenie przyjęto przed utworzeniem tego punktu końcowego lub tej obserwacji.
reason-missed-endpoint-deleted = W chwili przyjęcia zdarzenia punkt końcowy był już usunięty.
reason-missed-no-webhook = W chwili przyjęcia zdarzenia obserwacja nie miała webhooka.
reason-missed-payload-erased = Treść zdarzenia została usunięta i nie jest ono dalej przetwarzane.
reason-missed-filtered-out = Zdarzenie nie pasowało do filtra punktu końcowego.
reason-missed-suspended = Plan wygasł albo pozwalał na mniej pozycji, niż było obserwowanych. Takich zdarzeń nie wysyła się później.
reason-missed-paused = Punkt końcowy był wstrzymany. Wznów go i w ciągu siedmiu dni odzyskaj to, co go ominęło.
reason-missed-disabled = Punkt końcowy był wyłączony z powodu błędów. Włącz go i w ciągu siedmiu dni odzyskaj to, co go ominęło.
reason-missed-no-record = Zdarzenie było przeznaczone dla tego punktu końcowego. Jego doręczenie zaraz powstanie albo nie jest już przechowywane.
reason-missed-feed-type = Zdarzenia tego typu trafiają tylko do obserwacji.
reason-missed-for-others = Zdarzenie było przeznaczone dla innych punktów końcowych.
reason-missed-test-of-another = Zdarzenie było testem innego punktu końcowego.
reason-missed-other-channels = Zdarzenie nie należało do żadnego z kanałów punktu końcowego.
reason-missed-not-subscribed = Punkt końcowy nie subskrybował zdarzeń tego typu.
reason-missed-workspace-type = Zdarzenia tego typu trafiają tylko do zwykłych punktów końcowych, a nie do obserwacji.
reason-missed-watch-deleted = Obserwacja została usunięta.
reason-missed-not-matched = Żadna z ówczesnych pozycji obserwacji nie pasowała do typu i miejsca zdarzenia.

## Watches and their items

reason-items-out-of-range = obserwacja może mieć od 1 do { $most } pozycji, a ta miałaby { $count }
reason-item-unknown = obserwacja nie ma pozycji { $id }
reason-item-no-types = wybierz co najmniej jeden typ albo żadnego, aby otrzymywać wszystkie
reason-item-cannot-match = zdarzenia { $types } nie zawierają niczego, do czego ta pozycja mogłaby pasować; pomiń je albo użyj pozycji innego rodzaju
reason-key-too-long = klucz może mieć od 1 do { $most } bajtów
reason-place-unknown = { $place } nie figuruje wśród znanych { $reason }
reason-place-unknown-parcel = działek; sprawdź identyfikator, bo zmienia się on przy podziale lub scaleniu działki
reason-place-unknown-district = gmin; obserwuj całe miasto albo obszar
reason-place-unknown-municipality = gmin; sprawdź kod

## Parcel ids and municipality codes

reason-parcel-malformed = { $id } nie jest pełnym identyfikatorem działki, { $reason }
reason-parcel-malformed-examples = takim jak 146510_8.0502.1/3 lub 066301_1.0021.AR_10.5/1
reason-municipality-malformed = { $code } nie jest sześcio- ani siedmiocyfrowym kodem gminy; { $reason }
reason-municipality-no-province = { $code } nie zaczyna się od kodu województwa, czyli liczby parzystej od 02 do 32; { $reason }
reason-municipality-lost-zero = arkusz mógł usunąć początkowe zero, np. 602062 zamiast „0602062”
reason-municipality-zeros = { $code } ma 00 w miejscu powiatu lub gminy, więc nie wskazuje żadnej gminy
reason-municipality-unknown-kind = { $code } kończy się nieznanym rodzajem gminy; siódma cyfra to 1–5, 8 lub 9 i można ją pominąć
reason-municipality-ambiguous = kod { $code } jest niejednoznaczny: arkusz mógł usunąć początkowe zero z „0{ $digits }”; podaj wszystkie siedem cyfr
reason-municipality-no-county = trzecia i czwarta cyfra kodu { $code } nie wskazują żadnego powiatu; podaj kod TERYT (TERC) gminy
reason-municipality-not-a-district = { $code } kończy się na 8 lub 9, jak kod dzielnicy, ale nie należy do żadnego miasta; sprawdź kod
reason-municipality-is-a-district = { $code } to dzielnica miasta, więc siódmą cyfrą musi być 8 lub 9

## Areas and GeoJSON

reason-geojson-invalid = to nie jest poprawny GeoJSON: { $reason }
reason-geojson-no-coordinates = geometria musi mieć pole `coordinates`
reason-geojson-bad-coordinates = w polu `coordinates` { $reason }
reason-geojson-short-position = punkt musi mieć długość i szerokość geograficzną
reason-geojson-short-position-at = punkt musi mieć długość i szerokość geograficzną ({ $place })
reason-geojson-crs = układ współrzędnych (`crs`) jest płaski albo inny niż WGS 84 i ETRS89; wyeksportuj dane w EPSG:4326
reason-geojson-partial = { $reason }; wyeksportuj całą warstwę
reason-geojson-cut-short = z pliku wynika, że eksport jest niepełny ({ $reason })
reason-geojson-transfer-limit = zawiera `exceededTransferLimit`
reason-geojson-missing-features = zawiera { $count } z { $most } obiektów
reason-geojson-next-link = zawiera link `next`
reason-box-malformed = { $reason }; prostokąt nie może przecinać południka 180°
reason-box-malformed-remedy = podaj w stopniach zachód, południe, wschód i północ, każdą parę rosnąco
reason-shape-not-an-area = podaj Polygon lub MultiPolygon; punkt lub linię zamień na wielokąt, dodając bufor
reason-shape-flat = wielokąt nie ma powierzchni: jego obrys jest płaski albo otwory wypełniają go w całości
reason-shape-empty = obszar jest pusty; podaj co najmniej jedną geometrię
reason-shape-outside-coverage = obszar leży w całości poza zasięgiem usługi { $bounds }; { $reason }
reason-shape-swapped-axes = osie mogą być zamienione: GeoJSON podaje najpierw długość, potem szerokość geograficzną
reason-shape-too-many-vertices = kształt ma ponad { $most } { $most ->
    [one] wierzchołek
    [few] wierzchołki
   *[many] wierzchołków
}; uprość go
reason-shape-bad-vertex = [{ $x }, { $y }] to nie długość i szerokość geograficzna: { $reason }
reason-shape-longitude = długość geograficzna wynosi od -180 do 180; przetnij kształt na południku 180°
reason-shape-projected = współrzędne wyglądają na płaskie albo mają zamienione osie; wyeksportuj je w EPSG:4326
reason-shape-antimeridian = krawędź od długości { $start } do { $end } może przecinać południk 180°; przetnij na nim kształt albo dodaj po drodze wierzchołek, jeśli krawędź biegnie dłuższą drogą
reason-shape-short-ring = obrys ma mniej niż trzy różne wierzchołki; napraw geometrię
reason-shape-crosses-itself = obrys przecina sam siebie w pobliżu [{ $x }, { $y }]; napraw geometrię

## The history

reason-history-malformed-id = podaj identyfikator zdarzenia w pełnej, niezmienionej postaci
reason-history-workspace-type = zdarzenia { $type } nie trafiają do historii
reason-history-degrees = podaj { $reason } w stopniach, z kropką dziesiętną
reason-history-degrees-box = zachód,południe,wschód,północ
reason-history-degrees-point = długość,szerokość

## Watchlists

reason-unsubscribed = ten adres został wypisany; pomiń go albo dodaj pojedynczy alert, jeśli jego właściciel znów chce dostawać wiadomości
reason-watchlist-no-mail = wysyłka e-maili nie jest tu skonfigurowana; użyj webhooka
reason-watchlist-unknown-product = żadne aktualne źródło nie ma ceny tego produktu; sprawdź identyfikator albo spróbuj po następnej aktualizacji
reason-watchlist-other-currency = produkt nie ma ofert w { $code }, tylko w { $codes }
reason-watchlist-several-currencies = produkt ma oferty w kilku walutach ({ $codes }); wybierz jedną
reason-watchlist-needless-address = przy kanale webhook nie podaje się adresu
reason-watchlist-no-address = kanał e-mail wymaga adresu
reason-watchlist-no-threshold = warunek „{ $reason }” wymaga tej wartości
reason-watchlist-needless-threshold = przy warunku „{ $reason }” nie podaje się tej wartości
reason-watchlist-condition-target = cena docelowa
reason-watchlist-condition-percent = spadek procentowy
reason-watchlist-condition-stock = znów dostępny
reason-watchlist-zero-target = żadna cena nie spada poniżej zera, więc podaj więcej niż 0
reason-watchlist-unconfirmed = nie udało się potwierdzić zapisu tego alertu cenowego; zaimportuj plik ponownie
reason-choice-unknown = nie rozpoznano wartości { $value }; { $reason }
reason-choice-of-conditions = wpisz „cena docelowa”, „spadek procentowy” albo „znów dostępny”
reason-choice-of-channels = wpisz email albo webhook
reason-choice-of-languages = wpisz en, fi albo pl

## Prices, percentages and currencies

reason-price-comma = { $value } zawiera przecinek; użyj kropki dziesiętnej i nie oddzielaj tysięcy, np. 1249.99
reason-price-negative = { $value } to liczba ujemna; cena nie może być mniejsza od zera
reason-price-not-a-decimal = { $value } nie jest ceną; podaj liczbę o najwyżej 28 cyfrach, np. 249.99
reason-price-malformed = { $value } nie jest ceną; wpisz np. 1 249,90 lub 1249.90
reason-price-stray-word = { $value } nie jest ceną, bo { $word } to nie waluta; usuń ten dopisek
reason-price-ambiguous = { $value } może oznaczać tysiące albo trzy miejsca po przecinku; { $reason }
reason-price-ambiguous-remedy = wpisz { $thousands } albo, jeśli to ułamek, { $decimal }0
reason-price-not-whole-units = { $value } oznacza części lub wielokrotności waluty; podaj ceny w jej podstawowych jednostkach, np. 19,99
reason-percent-malformed = { $value } nie jest poprawnym procentem; podaj liczbę większą od 0 i mniejszą od 100, np. 10 lub 7,5
reason-percent-ambiguous = { $value } może oznaczać { $hundredfold }% albo { $percent }%; wpisz jedną z tych wartości ze znakiem procentu
reason-currency-unknown = { $value } nie jest walutą; podaj kod ISO, np. PLN
reason-currency-conflict = podano zarówno { $code }, jak i { $other }; zostaw jedną walutę
reason-currency-conflict-of-two = podano zarówno { $code }, jak i symbol oznaczający { $code1 } lub { $code2 }; zostaw jedną walutę
reason-currency-conflict-of-four = podano zarówno { $code }, jak i symbol oznaczający { $code1 }, { $code2 }, { $code3 } lub { $code4 }; zostaw jedną walutę
reason-currency-conflict-of-seven = podano zarówno { $code }, jak i symbol oznaczający { $code1 }, { $code2 }, { $code3 }, { $code4 }, { $code5 }, { $code6 } lub { $code7 }; zostaw jedną walutę
reason-currency-open-of-two = walutą może być { $code1 } lub { $code2 }; { $reason }
reason-currency-open-of-four = walutą może być { $code1 }, { $code2 }, { $code3 } lub { $code4 }; { $reason }
reason-currency-open-of-seven = walutą może być { $code1 }, { $code2 }, { $code3 }, { $code4 }, { $code5 }, { $code6 } lub { $code7 }; { $reason }
reason-currency-open-remedy = podaj jej kod w kolumnie z nagłówkiem Waluta

## Spreadsheets

reason-file-unreadable = nie można odczytać pliku: { $reason }
reason-file-old-or-locked = to stary skoroszyt .xls albo plik chroniony hasłem; zapisz go jako .xlsx bez hasła lub jako CSV
reason-file-damaged = to nie jest plik CSV ani xlsx albo jest uszkodzony; otwórz go i zapisz jako .xlsx lub CSV
reason-file-encoding = nie jest zapisany w UTF-8, a jego znaki diakrytyczne można odczytać na dwa sposoby; zapisz go jako CSV UTF-8 lub .xlsx
reason-file-too-large = jest za duży; skopiuj do nowego pliku tylko potrzebne wiersze i kolumny
reason-file-open-quotation = w wierszu { $row } jest niezamknięty cudzysłów; usuń go
reason-file-no-headings = plik nie ma wiersza nagłówków; potrzebna jest kolumna Produkt oraz jedna z kolumn Cena docelowa, Procent lub Warunek
reason-file-no-rows = plik ma nagłówki, ale pod nimi nie ma żadnego wiersza
reason-columns-alike = kolumny { $first } i { $second } znaczą tu to samo; usuń jedną z nich albo zmień jej nagłówek
reason-columns-alike-of-sheet = kolumny { $first } i { $second } w arkuszu { $sheet } znaczą tu to samo; usuń jedną z nich albo zmień jej nagłówek
reason-column-of-addresses = { $reason } zawiera adresy e-mail; nadaj jej nagłówek E-mail, aby wysyłać na nie powiadomienia, albo ją usuń
reason-column-of-numbers = { $reason } też zawiera liczby; kolumnie z cenami docelowymi nadaj nagłówek Cena docelowa
reason-where-column = kolumna { $letters } ({ $heading })
reason-where-column-of-sheet = kolumna { $letters } ({ $heading }) { $reason }
reason-where-of-sheet = w arkuszu { $sheet }
reason-where-sheet = arkusz { $sheet }
reason-where-row-of-sheet = { $count } w arkuszu { $sheet }
reason-row-no-product = brakuje produktu; uzupełnij go albo usuń wiersz
reason-row-too-wide = { $value } jest w kolumnie { $letters }, która nie ma nagłówka; dodaj go albo ujmij wartość z przecinkiem w cudzysłów
reason-row-runs-on = komórka ciągnie się przez kolejne wiersze; poszukaj zbędnego znaku "
reason-row-two-rules = podano i cenę docelową, i procent; zostaw jedno z nich albo wpisz je w osobnych wierszach
reason-row-no-rule = brakuje ceny docelowej lub procentu; uzupełnij jedno z nich albo wpisz warunek „znów dostępny”
reason-row-needs-target = ten warunek wymaga ceny docelowej, bez procentu
reason-row-needs-percent = ten warunek wymaga procentu, bez ceny docelowej
reason-row-needs-neither = przy warunku „znów dostępny” nie podaje się ceny docelowej ani procentu
reason-cell-stored-as-number = { $id } zapisano jako liczbę, którą arkusz może wyświetlać inaczej; sformatuj kolumnę jako tekst i wypełnij ją ponownie
reason-cell-odd-format = { $value } ma w formacie dopisek { $label }, który nie jest walutą; sformatuj komórkę jako liczbę
reason-cell-not-an-address = { $value } nie jest pojedynczym adresem, takim jak nazwa@example.com
