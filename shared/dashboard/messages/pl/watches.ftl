## Watches and their items. $kinds names the kinds of item that the deployment offers.

watch-name = Nazwa
watch-name-example-land = Bank ziemi, Mazowsze
watch-name-example = Najważniejsze
watch-name-hint = Opcjonalnie. Bez niej obserwacja nosi nazwę pierwszej pozycji.
watch-first-and-more = { $count ->
    [one] { $first } i jeszcze { $count } pozycja
    [few] { $first } i jeszcze { $count } pozycje
   *[many] { $first } i jeszcze { $count } pozycji
}
watch-parcel = Działka
watch-municipality = Gmina
watch-area = Obszar
watch-key = Klucz
watch-item-count = { $count ->
    [one] { $count } pozycja
    [few] { $count } pozycje
   *[many] { $count } pozycji
}

## The list of watches

watch-new = Nowa obserwacja
watches-about-places = Dowiaduj się o zmianach w miejscach, które obserwujesz.
watches-about-keys = Dowiaduj się, co się dzieje z tym, co obserwujesz.
watches-none = Nie ma jeszcze obserwacji
watches-none-advice = { $kinds ->
    [land-areas-keys] Zaimportuj działki lub narysuj obszar, a dostaniesz webhook, gdy zdarzenie będzie ich dotyczyć.
    [land-areas] Zaimportuj działki lub narysuj obszar, a dostaniesz webhook, gdy zdarzenie będzie ich dotyczyć.
    [land-keys] Zaimportuj działki, a dostaniesz webhook, gdy zdarzenie będzie ich dotyczyć.
    [land] Zaimportuj działki, a dostaniesz webhook, gdy zdarzenie będzie ich dotyczyć.
    [areas-keys] Zaimportuj klucze lub narysuj obszar, a dostaniesz webhook, gdy zdarzenie będzie ich dotyczyć.
    [areas] Narysuj obszar, a dostaniesz webhook, gdy zdarzenie będzie go dotyczyć.
   *[keys] Zaimportuj lub wpisz klucze, a dostaniesz webhook, gdy zdarzenie będzie ich dotyczyć.
}
watches-watch = Obserwacja
watches-status = Stan
watches-created = Utworzono
watches-no-webhook = Brak webhooka
watches-silent-items = { $count ->
    [one] { $count } pozycja nie zadziała
    [few] { $count } pozycje nie zadziałają
   *[many] { $count } pozycji nie zadziała
}

## A watch's page

watch-undrawn = { $count ->
    [one] Brak konturu, więc nie ma na mapie: { $count } pozycja.
    [few] Brak konturu, więc nie ma na mapie: { $count } pozycje.
   *[many] Brak konturu, więc nie ma na mapie: { $count } pozycji.
}
watch-copy-id = Kopiuj identyfikator obserwacji
watch-rename = Zmień nazwę
watch-pause = Wstrzymaj
watch-resume = Wznów
watch-delete = Usuń
watch-area-label = Etykieta tego obszaru
watch-label = Etykieta
watch-add-area = Dodaj obszar
watch-webhook = Webhook
watch-view-deliveries = Zobacz doręczenia
watch-only-box = { $item }. Narysowano tylko otaczający prostokąt.
watch-match-note = { $date }. Dopasowano: { $items }.
watch-an-area = obszar
watch-names-and-more = { $names } i jeszcze { $count }
watch-matches = Ostatnie dopasowania
watch-matches-none = Ostatnio brak.
watch-matches-need-webhook = Dopasowania będą zapisywane po dodaniu webhooka.
watch-matches-all = Zobacz wszystkie

## Its list of items

watch-items-range = { $first }–{ $last } z { $total }
watch-items-add = Dodaj lub importuj pozycje
watch-items-none-found = Żadna pozycja nie pasuje.
watch-items-pages = Strony pozycji
watch-items-previous = Poprzednia
watch-items-find-example = Identyfikator lub etykieta
watch-items-find-label = Znajdź pozycję
watch-items-find = Szukaj
watch-items-show-all = Pokaż wszystkie pozycje
watch-items-item = Pozycja
watch-items-events = Zdarzenia
watch-items-map = Mapa
watch-items-all-types = Wszystkie typy
watch-items-remove = Usuń
watch-items-remove-ticked = Usuń zaznaczone pozycje
watch-items-remove-one = Usuń: { $item }
watch-items-silent = Nie zadziała
watch-items-unreached = Nigdy nie pasuje do: { $types }. Te zdarzenia nie zawierają niczego, co pasowałoby do pozycji tego rodzaju.

## What keeps a watch silent

watch-problem-unknown-place = Na mapie dostawcy nie ma takiego miejsca. To może być literówka albo skutek podziału, scalenia lub zmiany numeru. Sprawdź aktualny identyfikator, dodaj go i usuń tę pozycję.
watch-problem-unreachable = Żaden z jej typów zdarzeń nie zawiera niczego, co pasowałoby do pozycji tego rodzaju. Dodaj ją ponownie z innymi typami lub jako pozycję innego rodzaju, a tę usuń.
watch-silent = { $count ->
    [one] { $count } pozycja tej obserwacji nie zadziała
    [few] { $count } pozycje tej obserwacji nie zadziałają
   *[many] { $count } pozycji tej obserwacji nie zadziała
}
watch-silent-named = { $count ->
    [one] { $count } pozycja obserwacji „{ $name }” nie zadziała
    [few] { $count } pozycje obserwacji „{ $name }” nie zadziałają
   *[many] { $count } pozycji obserwacji „{ $name }” nie zadziała
}
watch-silent-see = Zobacz które
watch-no-webhook = Ta obserwacja nie ma webhooka
watch-no-webhook-named = Obserwacja „{ $name }” nie ma webhooka
watch-no-webhook-detail = Nic nie zostanie wysłane, dopóki nie podasz adresu URL.
watch-add-webhook = Dodaj webhook
watch-disabled = Webhook tej obserwacji został wyłączony
watch-disabled-named = Webhook obserwacji „{ $name }” został wyłączony
watch-disabled-detail = Nic nie zostanie wysłane, dopóki nie naprawisz odbiornika i nie wznowisz webhooka.
watch-disabled-look = Sprawdź
watch-paused = Ta obserwacja jest wstrzymana
watch-paused-named = Obserwacja „{ $name }” jest wstrzymana
watch-paused-detail = Nic nie zostanie wysłane, dopóki jej nie wznowisz. Potem możesz odzyskać zdarzenia z ostatnich siedmiu dni.
watch-late = Część danych dostawcy jest opóźniona
watch-late-type = Nowe dane typu { $name } są opóźnione od { $since }.
watch-late-advice = Zmiany zostaną wysłane, gdy dane dotrą. Do tego czasu sprawdzaj oficjalne źródło lub zapytaj dostawcę.

## Changing or deleting a watch

watch-tick-first = najpierw zaznacz pozycje do usunięcia
watch-save = Zapisz
watch-rename-title = Zmień nazwę obserwacji
watch-webhook-submit = Dodaj webhook
watch-webhook-about = Będzie dostawać zdarzenia dopasowane od tej chwili.
watch-delete-title = Usunąć tę obserwację?
watch-delete-warning = Jej pozycje i webhook zostaną usunięte, a ich miejsca w planie zwolnione. Nie można tego cofnąć.
watch-delete-or-pause = Aby na jakiś czas zatrzymać doręczenia i zachować kolejkę, wstrzymaj obserwację, zamiast ją usuwać.
watch-delete-submit = Usuń obserwację

## Adding items

watch-add-about = { $kinds ->
    [land-areas-keys] Zaimportuj, narysuj lub wpisz, co chcesz obserwować. Każda działka, gmina, klucz i obszar to jedna pozycja.
    [land-areas] Zaimportuj, narysuj lub wpisz, co chcesz obserwować. Każda działka, gmina i obszar to jedna pozycja.
    [land-keys] Zaimportuj lub wpisz, co chcesz obserwować. Każda działka, gmina i klucz to jedna pozycja.
    [land] Zaimportuj lub wpisz, co chcesz obserwować. Każda działka i gmina to jedna pozycja.
    [areas-keys] Zaimportuj, narysuj lub wpisz, co chcesz obserwować. Każdy klucz i obszar to jedna pozycja.
    [areas] Narysuj lub prześlij, co chcesz obserwować. Każdy obszar to jedna pozycja.
   *[keys] Zaimportuj lub wpisz, co chcesz obserwować. Każdy klucz to jedna pozycja.
}
watch-create = Utwórz obserwację
watch-add-title = Dodaj pozycje
watch-add-submit = Dodaj pozycje
watch-add-no-slot = W Twoim planie nie ma miejsca na kolejną pozycję
watch-add-no-slot-advice = Usuń pozycję lub poproś o większy plan.
watch-add-see-usage = Zobacz wykorzystanie
watch-add-types-hint = Nie zaznaczaj nic, aby dostawać wszystkie typy, także przyszłe.
watch-add-preview = Podgląd konturu
watch-add-parcels = Działki
watch-add-parcels-hint = Identyfikatory działek, po jednym w wierszu.
watch-add-municipalities = Gminy
watch-add-municipalities-hint = Kody TERYT, po jednym w wierszu.
watch-add-keys = Klucze
watch-add-keys-hint = Wartości, którymi oznaczane są zdarzenia, po jednej w wierszu.
watch-add-other-keys-hint = Inne wartości, którymi oznaczane są zdarzenia, po jednej w wierszu.
watch-add-label-example = Zamówienie 1042
watch-add-label-example-place = Nad rzeką, etap 2
watch-add-label-hint = Opcjonalnie. Dotyczy tego, co tu narysujesz lub wpiszesz, i wraca z każdym dopasowaniem.
watch-add-label-hint-typed = Opcjonalnie. Dotyczy tego, co tu wpiszesz, i wraca z każdym dopasowaniem.
watch-add-geojson = Wklej lub prześlij obszar jako GeoJSON
watch-add-geojson-hint = GeoJSON w WGS 84: wielokąt, obiekt lub kolekcja, tak jak eksportuje je Twój program GIS.
watch-add-file = Albo prześlij plik GeoJSON
watch-add-file-hint = Do 4 MiB. Zastępuje powyższy tekst.
watch-added = { $count ->
    [one] Dodano { $count } pozycję
    [few] Dodano { $count } pozycje
   *[many] Dodano { $count } pozycji
}
watch-added-repeats = { $count ->
    [one] { $count } wpis był powtórzeniem i nie zajął miejsca.
    [few] { $count } wpisy były powtórzeniami i nie zajęły miejsca.
   *[many] { $count } wpisów było powtórzeniami i nie zajęło miejsca.
}
watch-added-unused-sheets-land = { $count ->
    [one] Pominięto { $count } arkusz bez pełnych identyfikatorów działek i kodów gmin.
    [few] Pominięto { $count } arkusze bez pełnych identyfikatorów działek i kodów gmin.
   *[many] Pominięto { $count } arkuszy bez pełnych identyfikatorów działek i kodów gmin.
}
watch-added-unused-sheets-keys = { $count ->
    [one] Pominięto { $count } arkusz bez kolumny kluczy.
    [few] Pominięto { $count } arkusze bez kolumny kluczy.
   *[many] Pominięto { $count } arkuszy bez kolumny kluczy.
}

## What is wrong with an entry

watch-faults = Do poprawienia
watch-faults-where = Gdzie
watch-faults-value = Wartość
watch-faults-what = Co jest nie tak
watch-faults-count = { $count ->
    [one] niczego nie zapisano, bo { $count } wpis wymaga poprawienia
    [few] niczego nie zapisano, bo { $count } wpisy wymagają poprawienia
   *[many] niczego nie zapisano, bo { $count } wpisów wymaga poprawienia
}
watch-fault-no-outline = wklej lub prześlij GeoJSON, aby zobaczyć kontur
watch-fault-file-not-geojson = to nie jest GeoJSON; wyeksportuj plik shapefile, GeoPackage lub KML jako GeoJSON w EPSG:4326
watch-origin-row = Wiersz { $row }
watch-origin-sheet-row = Wiersz { $row } arkusza { $sheet }
watch-fault-no-id = brak identyfikatora w kolumnie { $column }; uzupełnij go lub usuń wiersz
watch-fault-keys-in-a-row = { $line } wygląda na kilka kluczy; wpisz każdy w osobnym wierszu, a jeśli to jeden klucz, zaimportuj go z arkusza
watch-fault-cell-runs-on = komórka obejmuje kolejne działki; umieść każdą w osobnym wierszu i poszukaj zbędnego znaku "
watch-fault-lost-zero = arkusz najwyraźniej usunął początkowe zero; sformatuj kolumnę jako tekst i wpisz { $code }
watch-fault-label = etykieta jest nieprawidłowa: { $reason }
watch-fault-not-json = to nie jest poprawny JSON ({ $error })
watch-fault-not-geojson = to nie jest GeoJSON; wyeksportuj plik shapefile, KML lub WKT jako GeoJSON w EPSG:4326
watch-fault-far-too-many = obserwacja może mieć najwyżej { $most } pozycji; rozdziel je między kilka obserwacji
watch-fault-nothing-given = { $kinds ->
    [land-areas-keys] wybierz arkusz, narysuj obszar albo podaj działkę, gminę lub klucz
    [land-areas] wybierz arkusz, narysuj obszar albo podaj działkę lub gminę
    [land-keys] wybierz arkusz albo podaj działkę, gminę lub klucz
    [land] wybierz arkusz albo podaj działkę lub gminę
    [areas-keys] wybierz arkusz, narysuj obszar albo podaj klucz
    [areas] narysuj obszar albo podaj go jako GeoJSON
   *[keys] wybierz arkusz albo podaj klucz
}
watch-fault-type-gone = jeden z tych typów nie jest już dostępny; wybierz ponownie
watch-fault-too-many = obserwacja może mieć najwyżej { $most } pozycji, a ta miałaby ich { $total }; rozdziel je między kilka obserwacji

## Importing a spreadsheet

watch-import = Importuj arkusz
watch-import-hint-land = Plik xlsx lub CSV z kolumną identyfikatorów działek lub kodów gmin i opcjonalnie kolumną etykiet.
watch-import-hint-keys = Plik xlsx lub CSV z kolumną o nagłówku „Klucz” i opcjonalnie kolumną etykiet.
watch-import-lost = Arkusz nie został zaimportowany. Wybierz go ponownie, zanim przejdziesz dalej.
watch-import-two-columns = kolumny { $first } i { $second } zawierają identyfikatory działek; umieść te do obserwowania w jednej kolumnie
watch-import-two-sheet-columns = kolumny { $first } i { $second } arkusza { $sheet } zawierają identyfikatory działek; umieść te do obserwowania w jednej kolumnie
watch-import-no-land = w pliku nie ma kolumny pełnych identyfikatorów działek, np. 146510_8.0502.1/3, ani kodów gmin pod nagłówkiem takim jak TERYT
watch-import-no-keys = w pliku nie ma kolumny kluczy pod nagłówkiem „Klucz”

## The map

map-show-named = Pokaż na mapie: { $title }
map-show = Pokaż na mapie
map-watched = Obserwowane
map-matched = Dopasowane
map-search = Przejdź do gminy
map-draw = Narysuj obszar
map-undo = Cofnij
map-discard = Odrzuć
map-finish = Zakończ
map-surface = Mapa. Strzałki ją przesuwają, a plus i minus zmieniają powiększenie.
map-open-delivery = Otwórz doręczenie
map-zoom-in = Powiększ
map-zoom-out = Pomniejsz
map-fit = Pokaż wszystko
map-first-corners = Klikaj lub dotykaj kolejne narożniki obszaru. Enter stawia narożnik na środku mapy.
map-more-corners = Dodaj kolejne narożniki lub wybierz Zakończ.
map-adjust = Przeciągnij narożnik, aby poprawić obszar.
map-not-found = Nie wczytano gminy o takiej nazwie.
map-outline = Kontur obserwowanego obszaru
map-size = Około { $width } na { $height }
map-give-bbox = podaj zachód,południe,wschód,północ w stopniach

## Why a delivery failed

explain-dns = Nie znaleziono hosta
explain-dns-meaning = Nie udało się odnaleźć nazwy hosta z adresu URL.
explain-dns-remedy = Sprawdź jej pisownię i czy ma publiczny rekord A lub AAAA.
explain-tls = Błąd TLS
explain-tls-meaning = Nie udało się nawiązać bezpiecznego połączenia z Twoim serwerem.
explain-tls-remedy = Sprawdź, czy certyfikat jest ważny, obejmuje ten host i jest podawany z pełnym łańcuchem.
explain-timeout = Przekroczono czas
explain-timeout-meaning = Twój serwer nie odpowiedział w ciągu 15 sekund.
explain-timeout-remedy = Zapisz zdarzenie i od razu odpowiedz kodem 2xx, a czasochłonną pracę wykonaj w tle.
explain-transport = Błąd połączenia
explain-transport-meaning = Połączenie zostało odrzucone lub zerwane przed nadejściem odpowiedzi.
explain-transport-remedy = Sprawdź, czy serwer działa i czy nie blokuje go zapora ani proxy.
explain-blocked = Adres zablokowany
explain-blocked-meaning = Nazwa hosta wskazuje teraz adres prywatny lub zastrzeżony, więc niczego nie wysłano.
explain-blocked-remedy = Skieruj ją na adres publiczny lub zmień URL punktu końcowego.
explain-interrupted = Przerwano
explain-interrupted-meaning = Nasz proces zatrzymał się w trakcie próby, więc nie wiadomo, czy żądanie dotarło.
explain-interrupted-remedy = Zostanie wysłane ponownie i nie liczy się jako Twój błąd. Duplikat rozpoznasz po polu id w treści.
explain-unsigned = Nie udało się podpisać
explain-unsigned-meaning = Nie udało nam się odczytać sekretu do podpisu, więc niczego nie wysłano.
explain-unsigned-remedy = Próba zostanie ponowiona i nie liczy się jako Twój błąd. Jeśli to się powtarza, skontaktuj się z pomocą techniczną.
explain-deadline = Czas minął
explain-deadline-meaning = Żadna próba nie powiodła się w czasie przeznaczonym na doręczenie.
explain-deadline-remedy = Gdy punkt końcowy będzie aktywny i sprawny, ponów doręczenie lub uruchom odzyskiwanie.
explain-endpoint-changed = Punkt końcowy zmieniony
explain-endpoint-changed-meaning = Gdy doręczenie czekało w kolejce, zmienił się URL, zdarzenia lub filtr punktu końcowego.
explain-endpoint-changed-remedy = Aby wysłać je z nowymi ustawieniami, odzyskaj pominięte zdarzenia punktu końcowego.
explain-endpoint-deleted = Punkt końcowy usunięty
explain-endpoint-deleted-meaning = Punkt końcowy usunięto, gdy doręczenie czekało w kolejce.
explain-endpoint-deleted-remedy = Nie można go już wysłać. Pobierz treść, jeśli nadal jej potrzebujesz.
explain-superseded = Nadeszły nowsze dane
explain-superseded-meaning = Dane źródłowe zostały zastąpione przed wysyłką.
explain-superseded-remedy = Nie musisz nic robić. Alert cenowy, który jest nadal aktualny, zostanie wysłany od nowa.
explain-source-expired = Dane wygasły
explain-source-expired-meaning = Dane źródłowe wygasły przed wysyłką.
explain-source-expired-remedy = Nie musisz nic robić. Alert cenowy, który jest nadal aktualny, zostanie wysłany po następnym odświeżeniu.
explain-payload-expired = Treść wygasła
explain-payload-expired-meaning = Zdarzenie nie jest już przechowywane, więc nie było czego wysłać.
explain-payload-expired-remedy = Jeśli nadal go potrzebujesz, poproś o ponowną publikację.
explain-payload-erased = Treść wymazana
explain-payload-erased-meaning = Dane zdarzenia wymazano przed wysyłką.
explain-payload-erased-remedy = Nie musisz nic robić. Nie można go wysłać ponownie.
explain-already-told = Już powiadomiono
explain-already-told-meaning = Inne doręczenie tego samego zdarzenia lub alertu dotarło już do tego punktu końcowego.
explain-already-told-remedy = Nie musisz nic robić.
explain-watchlist-stopped = Alert cenowy zatrzymany
explain-watchlist-stopped-meaning = Przed wysłaniem powiadomienia alert cenowy wstrzymano, usunięto lub z niego zrezygnowano.
explain-watchlist-stopped-remedy = Nie musisz nic robić. Po wznowieniu alertu nadal aktualne powiadomienie zostanie wysłane od nowa.
explain-test-mode = Tryb testowy
explain-test-mode-meaning = Doręczenia w trybie testowym są zapisywane, ale nigdy nie są wysyłane.
explain-test-mode-remedy = Aby je wysyłać, użyj klucza produkcyjnego.
explain-test-mode-forward = Przekieruj je na swój komputer poleceniem { $command } albo użyj klucza produkcyjnego.
explain-redirect = Przekierowanie
explain-redirect-meaning = Twój serwer odpowiedział przekierowaniem, a za nimi nigdy nie podążamy.
explain-redirect-remedy = Ustaw docelowy adres jako URL punktu końcowego. Zwykle brakuje ukośnika lub www.
explain-access = Odmowa dostępu
explain-access-meaning = Twój serwer nie przyjął podpisu lub danych uwierzytelniających żądania.
explain-access-remedy = Sprawdź, czy ma aktualny sekret, weryfikuje surową treść i nie wymaga tu logowania ani tokenu CSRF.
explain-no-route = Nie ma takiej ścieżki
explain-no-route-meaning = Twój serwer nie przyjmuje żądań POST pod tą ścieżką.
explain-no-route-remedy = Sprawdź ścieżkę w adresie URL punktu końcowego i czy odbiornik jest wdrożony.
explain-too-large = Za duża treść
explain-too-large-meaning = Twój serwer odrzucił treść z powodu jej rozmiaru.
explain-too-large-remedy = Zwiększ na nim limit rozmiaru żądań.
explain-rate-limited = Za dużo żądań
explain-rate-limited-meaning = Twój serwer poprosił nas o zwolnienie tempa.
explain-rate-limited-remedy = Ustaw dla punktu końcowego limit tempa, za którym serwer nadąży.
explain-rejected = Żądanie odrzucone
explain-rejected-meaning = Twój serwer otrzymał żądanie i je odrzucił.
explain-rejected-remedy = Przyczyna powinna być w jego logu. Na duplikaty i niepotrzebne zdarzenia odpowiadaj kodem 2xx.
explain-server-error = Błąd serwera
explain-server-error-meaning = Podczas obsługi żądania wystąpił błąd Twojego serwera lub proxy przed nim.
explain-server-error-remedy = Sprawdź jego log z chwili próby.
explain-error-response = Odpowiedź z błędem
explain-error-response-meaning = Twój serwer odpowiedział kodem innym niż 2xx.
explain-error-response-remedy = Otwórz nieudane doręczenie, aby zobaczyć kod i dowiedzieć się, co zrobić.

## Why an attempt got no answer

explain-unknown-host = Nie znaleziono hosta
explain-unknown-host-meaning = Nazwa hosta z adresu URL nie istnieje lub nie ma adresu.
explain-unknown-host-remedy = Sprawdź jej pisownię i czy ma publiczny rekord A lub AAAA.
explain-lookup = Błąd zapytania DNS
explain-lookup-meaning = Serwery nazw Twojej domeny nie odpowiedziały lub zwróciły błąd.
explain-lookup-remedy = Sprawdź, czy działają i czy rekordy DNSSEC domeny są poprawne.
explain-refused = Połączenie odrzucone
explain-refused-meaning = Maszyna Twojego serwera jest osiągalna, ale nic nie przyjmuje połączeń na tym porcie.
explain-refused-remedy = Sprawdź, czy serwer działa i nasłuchuje na adresie publicznym.
explain-unreachable = Host nieosiągalny
explain-unreachable-meaning = Nie ma trasy do adresu, który wskazuje nazwa hosta.
explain-unreachable-remedy = Sprawdź, czy rekordy A i AAAA są aktualne, a maszyna włączona.
explain-reset = Połączenie zerwane
explain-reset-meaning = Twój serwer lub coś przed nim zerwało połączenie przed odpowiedzią.
explain-reset-remedy = Poszukaj w logu awarii lub restartu i sprawdź, czy zapora nie przerywa żądań.
explain-closed = Połączenie zamknięte
explain-closed-meaning = Twój serwer zamknął połączenie bez pełnej odpowiedzi.
explain-closed-remedy = Poszukaj w logach serwera i proxy awarii lub przekroczenia czasu z chwili próby.
explain-not-http = To nie odpowiedź HTTP
explain-not-http-meaning = Twój serwer odesłał coś, co nie jest poprawną odpowiedzią HTTP/1.1.
explain-not-http-remedy = Sprawdź, czy URL prowadzi do serwera WWW i czy wysyła on jeden nagłówek Content-Length.
explain-connect-timeout = Nie udało się połączyć
explain-connect-timeout-meaning = Przez 15 sekund nic nie odpowiedziało na naszą próbę połączenia.
explain-connect-timeout-remedy = Zwykle przyczyną jest zapora. Przepuść nasze żądania i sprawdź adres hosta.
explain-handshake-timeout = Przekroczono czas TLS
explain-handshake-timeout-meaning = Twój serwer przyjął połączenie, ale nie zakończył uzgadniania TLS w ciągu 15 sekund.
explain-handshake-timeout-remedy = Sprawdź, czy nie jest przeciążony i czy obsługuje HTTPS na tym porcie.
explain-expired = Certyfikat wygasł
explain-expired-meaning = Certyfikat TLS Twojego serwera lub inny w jego łańcuchu stracił ważność.
explain-expired-remedy = Odnów go i przeładuj serwer, aby podawał nowy.
explain-not-yet-valid = Certyfikat jeszcze nieważny
explain-not-yet-valid-meaning = Ważność certyfikatu TLS Twojego serwera zaczyna się w przyszłości.
explain-not-yet-valid-remedy = Sprawdź zegar systemu, który go wystawił, i wystaw go ponownie.
explain-untrusted = Certyfikat niezaufany
explain-untrusted-meaning = Certyfikat TLS Twojego serwera jest samopodpisany, pochodzi z prywatnego urzędu lub nie ma łańcucha.
explain-untrusted-remedy = Użyj certyfikatu z publicznego urzędu i podawaj pełny łańcuch: przeglądarka może uzupełnić brakującą część, ale my tego nie robimy.
explain-wrong-name = Certyfikat dla innej nazwy
explain-wrong-name-meaning = Certyfikat TLS Twojego serwera nie obejmuje hosta z adresu URL punktu końcowego.
explain-wrong-name-remedy = Dodaj ten host do alternatywnych nazw certyfikatu lub użyj hosta, który certyfikat obejmuje.
explain-unusable = Nieprawidłowy certyfikat
explain-unusable-meaning = Certyfikat TLS Twojego serwera jest wadliwy, za słaby lub nieprzeznaczony dla serwera.
explain-unusable-remedy = Wystaw nowy certyfikat serwera z SHA-256 i kluczem ECDSA lub kluczem RSA o długości co najmniej 2048 bitów.
explain-no-cipher = Brak wspólnego szyfru
explain-no-cipher-meaning = Twój serwer nie przyjął żadnego z oferowanych przez nas szyfrów TLS.
explain-no-cipher-remedy = Włącz TLS 1.3 albo ECDHE z AES-GCM w TLS 1.2. Sprawdź też, czy serwer ma certyfikat dla tego hosta i nie żąda certyfikatu od nas.
explain-old-tls = Za stara wersja TLS
explain-old-tls-meaning = Twój serwer nie obsługuje ani TLS 1.2, ani TLS 1.3.
explain-old-tls-remedy = Włącz jedną z tych wersji.
explain-not-tls = To nie HTTPS
explain-not-tls-meaning = Twój serwer odpowiedział bez TLS, prawdopodobnie zwykłym HTTP.
explain-not-tls-remedy = Włącz TLS na tym porcie lub przekieruj port na ten, który go obsługuje.
explain-client-certificate = Wymagany certyfikat klienta
explain-client-certificate-meaning = Twój serwer żąda certyfikatu klienta TLS, a my go nie wysyłamy.
explain-client-certificate-remedy = Wyłącz ten wymóg dla tego hosta i zamiast tego weryfikuj podpis każdego żądania.
explain-handshake = Błąd uzgadniania TLS
explain-handshake-meaning = Twój serwer przerwał uzgadnianie TLS.
explain-handshake-remedy = Sprawdź, czy ma certyfikat dla tej nazwy hosta. Więcej powinno być w jego logu.
