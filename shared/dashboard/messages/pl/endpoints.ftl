## The list of endpoints

endpoints-about = Adresy URL, na które wysyłamy Twoje zdarzenia.
endpoints-new = Nowy punkt końcowy
endpoints-none-yet = Nie ma jeszcze punktów końcowych
endpoints-none-yet-advice = Punkt końcowy to adres URL na Twoim serwerze i wybór zdarzeń, które na niego wysyłamy.
endpoints-endpoint = Punkt końcowy
endpoints-events = Zdarzenia
endpoints-status = Stan
endpoints-created = Utworzono
endpoints-failing = Błędy
endpoints-lacks-capability = ta sesja nie ma uprawnienia { $capability }

## One endpoint

endpoints-latest-deliveries = Ostatnie doręczenia
endpoints-view-all = Pokaż wszystkie
endpoints-send-test = Wyślij test
endpoints-pause = Wstrzymaj
endpoints-edit = Edytuj
endpoints-settings = Ustawienia
endpoints-id = ID
endpoints-copy-id = Kopiuj ID punktu końcowego
endpoints-svix-id = ID w API Svix
endpoints-copy-svix-id = Kopiuj ID punktu końcowego w API Svix
endpoints-api-id = ID w API
endpoints-copy-api-id = Kopiuj ID punktu końcowego w API
endpoints-uid = UID
endpoints-format = Format
endpoints-format-bare = Sama treść, z nagłówkami { $prefix }
endpoints-secret = Sekret
endpoints-show-secret = Pokaż sekret
endpoints-channels = Kanały
endpoints-watch = Obserwacja
endpoints-filter = Filtr
endpoints-none = Brak
endpoints-headers = Nagłówki
endpoints-rate-limit = Limit żądań
endpoints-per-second = { $count } na sekundę
endpoints-metadata = Metadane
endpoints-replies = Odpowiedzi
endpoints-replies-all = Zapisywane przy każdej próbie
endpoints-replies-none = Niezapisywane
endpoints-replies-failed = Zapisywane przy nieudanych próbach
endpoints-old-secret = Stary sekret
endpoints-stops-signing = Przestanie podpisywać { $when }

## Managing it

endpoints-manage = Zarządzanie
endpoints-signing-secret = Sekret do podpisów
endpoints-rotate-about = Utwórz nowy i przejdź na niego w dogodnej chwili.
endpoints-rotate = Wymień
endpoints-example = Przykładowe zdarzenie
endpoints-example-about = Sprawdź swój odbiornik na jednym typie.
endpoints-choose = Wybierz
endpoints-recovery = Odzyskiwanie
endpoints-recovery-about = Wyślij ponownie niedoręczone i pominięte zdarzenia.
endpoints-recover = Odzyskaj
endpoints-replay = Ponowna wysyłka
endpoints-replay-about = Wyślij ponownie zdarzenia z wybranego okresu, także doręczone.
endpoints-replay-button = Wyślij
endpoints-deletion = Usunięcie
endpoints-deletion-about = Dotychczasowe doręczenia pozostaną do wglądu.
endpoints-delete = Usuń
endpoints-delete-question = Usunąć ten punkt końcowy?
endpoints-delete-warning = Na adres { $url } nic już nie zostanie wysłane, a jego sekret zostanie usunięty. Tego nie można cofnąć.
endpoints-delete-or-pause = Aby przerwać doręczenia na jakiś czas i zachować kolejkę, wstrzymaj punkt końcowy, zamiast go usuwać.
endpoints-delete-confirm = Usuń punkt końcowy

## Incidents and other trouble

endpoints-latest-incidents = Ostatnie incydenty
endpoints-failures = Błędy
endpoints-opened = Otwarty { $opened }
endpoints-opened-resolved = Otwarty { $opened }, zamknięty { $resolved }
endpoints-open = Otwarty
endpoints-acknowledged = Potwierdzony
endpoints-resolved = Zamknięty
endpoints-incident-open = Trwa incydent
endpoints-incident-unresolved = Potwierdzony incydent nadal trwa
endpoints-incident-began = Zaczął się { $when }.
endpoints-acknowledge = Potwierdź
endpoints-acknowledge-hint = Wyłącza codzienne przypomnienia
endpoints-cooling = Przerwa po błędach
endpoints-cooling-about = Doręczenia czekają i nie zużywają prób.
endpoints-cooling-until = Jedno z nich ponowimy { $when }.
endpoints-cooling-over = Najpierw wyślemy to, na które przyjdzie kolej, a jeśli się uda, ruszą pozostałe.
endpoints-resume = Wznów
endpoints-resume-now = Wznów teraz
endpoints-paused = Ten punkt końcowy jest wstrzymany
endpoints-paused-about = Doręczenia czekają w kolejce. Nowe zdarzenia są pomijane i można je odzyskać przez siedem dni.
endpoints-disabled = Ten punkt końcowy został wyłączony
endpoints-disabled-unsafe = Jego host wskazuje na adres prywatny. Popraw to, a potem wznów doręczenia.
endpoints-disabled-failures = Zbyt wiele prób z rzędu się nie udało. Napraw odbiornik, a potem wznów doręczenia.
endpoints-suspended = Ten punkt końcowy jest zawieszony
endpoints-suspended-expired = Plan wygasł. Na razie nic nie jest wysyłane.
endpoints-suspended-expired-or-over = Plan wygasł albo pozwala na mniej obserwowanych pozycji, niż jest w użyciu. Na razie nic nie jest wysyłane.
endpoints-see-usage = Zobacz wykorzystanie

## Creating and editing

endpoints-new-about = Będzie otrzymywać zdarzenia publikowane od tej chwili.
endpoints-create = Utwórz punkt końcowy
endpoints-edit-title = Edytuj punkt końcowy
endpoints-save = Zapisz
endpoints-save-anyway = Zapisz i anuluj kolejkę
endpoints-not-saved = Jeszcze nie zapisano: ta zmiana anuluje kolejkę
endpoints-reroute-warning = Zmiana adresu URL, filtra lub wyboru zdarzeń anuluje wszystko, co czeka w kolejce, a nieudanych doręczeń nie da się już ponowić. Anulowane można wysłać przez odzyskiwanie.
endpoints-headers-stay = Własne nagłówki nie przechodzą na inny host. Aby je zachować, wpisz je ponownie poniżej.
endpoints-url = Adres URL
endpoints-url-hint = Publiczny adres HTTPS. Przekierowania nie są obsługiwane.
endpoints-description = Opis
endpoints-description-hint = Opcjonalnie. Służy za nazwę punktu końcowego w tym panelu.
endpoints-channels-hint = Opcjonalnie. Jeśli je podasz, dotrą tylko zdarzenia z którymś z tych kanałów.
endpoints-wildcards = Wzorce
endpoints-wildcards-hint = Opcjonalnie. Każdy obejmuje wszystkie typy z danym prefiksem, obecne i przyszłe.
endpoints-choose-an-event = wybierz co najmniej jedno zdarzenie
endpoints-keep-all-replies = Zapisuj odpowiedzi mojego serwera także przy udanych próbach
endpoints-keep-failed-replies = Zapisuj odpowiedzi mojego serwera przy nieudanych próbach
endpoints-keep-replies-hint = Pierwsze 4 KiB każdej z nich przechowujemy w postaci zaszyfrowanej. Zobaczy je każdy, kto ma wgląd w doręczenia.
endpoints-more = Filtr, limit żądań i nagłówki
endpoints-more-with-secret = Filtr, limit żądań, nagłówki i sekret
endpoints-filter-hint = Wyrażenie CEL na polach event.type i event.data. Wysyłamy tylko pasujące zdarzenia.
endpoints-no-limit = Bez limitu
endpoints-rate-limit-hint = Liczba żądań na sekundę. Pozostałe czekają na swoją kolej i nie zużywają prób.
endpoints-rate-limit-invalid = podaj liczbę całkowitą od 1 do 10 000 albo zostaw pole puste
endpoints-custom-headers = Własne nagłówki
endpoints-headers-hint = Po jednym w wierszu, najwyżej 20. Ich wartości szyfrujemy i nigdy więcej ich nie pokazujemy.
endpoints-headers-set = Obecnie ustawione: { $names }. Zostaw pole puste, aby je zachować, albo podaj cały nowy zestaw.
endpoints-drop-headers = Usuń obecnie ustawione nagłówki
endpoints-header-needs-colon = w wierszu { $line } brakuje dwukropka między nazwą a wartością
endpoints-header-twice = nagłówek { $name } podano dwa razy
endpoints-existing-secret = Dotychczasowy sekret
endpoints-existing-secret-hint = Przenosisz się od innego nadawcy? Podaj sekret, którego używa Twój odbiornik. W przeciwnym razie utworzymy nowy.

## Secrets

endpoints-secret-title = Sekret do podpisów
endpoints-copy-secret = Kopiuj sekret
endpoints-copy-secret-now = Skopiuj go teraz. Po opuszczeniu tej strony już go nie zobaczysz.
endpoints-back = Wróć do punktu końcowego
endpoints-ready = Twój punkt końcowy jest gotowy
endpoints-secret-imported = Doręczenia są podpisywane podanym sekretem, więc w odbiorniku nie trzeba nic zmieniać.
endpoints-todo-verify = Weryfikuj sekretem surową treść każdego żądania, używając dowolnej biblioteki Standard Webhooks.
endpoints-todo-verify-svix = Weryfikuj sekretem surową treść każdego żądania, używając biblioteki Svix lub dowolnej biblioteki Standard Webhooks.
endpoints-todo-answer = Odpowiadaj kodem 2xx w ciągu 15 sekund.
endpoints-todo-remember-field = Zapamiętuj pole { $name } z treści, bo zdarzenie może dotrzeć dwa razy.
endpoints-todo-remember-header = Zapamiętuj nagłówek { $name }, bo zdarzenie może dotrzeć dwa razy.
endpoints-go-to = Przejdź do punktu końcowego
endpoints-rotation = Wymień sekret
endpoints-rotation-about = Podpisujemy starym sekretem, dopóki nie aktywujesz nowego.
endpoints-rotation-accept = Ustaw odbiornik tak, aby akceptował zarówno stary, jak i nowy sekret.
endpoints-rotation-activate = Aktywuj nowy sekret tutaj lub na stronie punktu końcowego. Wygaśnie { $when }.
endpoints-rotation-remove = Minutę później usuń stary sekret z odbiornika.
endpoints-rotation-shortcut = Jeśli Twój odbiornik weryfikuje nagłówek { $header }, tak jak biblioteki Standard Webhooks, możesz zacząć od aktywacji: jeszcze przez 24 godziny będzie w nim także podpis starym sekretem.
endpoints-activate = Aktywuj nowy sekret
endpoints-discard = Odrzuć
endpoints-later = Później
endpoints-secret-waiting = Nowy sekret czeka na aktywację
endpoints-secret-waiting-about = Jeszcze niczego nie podpisuje. Aktywuj go, gdy Twój odbiornik będzie go akceptować. Wygaśnie { $when }.

## Sending an example

endpoints-example-title = Wyślij przykład
endpoints-example-is-signed = Jest podpisany jak prawdziwe zdarzenie i Twój odbiornik ich nie odróżni.
endpoints-no-examples = Żaden z typów przyjmowanych przez ten punkt końcowy nie ma przykładu. Poproś o niego dostawcę.
endpoints-send = Wyślij
endpoints-send-type = Wyślij { $name }

## Recovery and replay

endpoints-is-back = Ten punkt końcowy znów działa
endpoints-trouble-began = Problemy zaczęły się { $when }.
endpoints-may-have-missed = Zdarzenia od tego czasu mogły zostać pominięte lub anulowane.
endpoints-some-failed = Część doręczeń ostatecznie się nie udała.
endpoints-recovery-sends = Odzyskiwanie wyśle je teraz, niczego nie dublując.
endpoints-recover-missed = Odzyskaj zaległe
endpoints-recovery-title = Odzyskaj doręczenia
endpoints-recovery-is-safe = Ponowne uruchomienie niczego nie zdubluje.
endpoints-what-to-send = Co wysłać
endpoints-failed-deliveries = Nieudane doręczenia
endpoints-failed-deliveries-about = Każde ponowimy pod obecnym adresem URL punktu końcowego.
endpoints-missed-events = Pominięte zdarzenia
endpoints-missed-events-about = Pominięte, gdy punkt końcowy był wstrzymany lub wyłączony, albo anulowane przez zmianę jego ustawień.
endpoints-from = Od ({ $zone })
endpoints-until = Do ({ $zone })
endpoints-recovery-from-hint = Najwyżej siedem dni wstecz.
endpoints-until-hint = Opcjonalnie. Puste pole oznacza do teraz.
endpoints-give-a-past-time = podaj czas z przeszłości
endpoints-give-a-time = podaj datę i godzinę
endpoints-start-recovery = Rozpocznij odzyskiwanie
endpoints-replay-title = Wyślij zdarzenia ponownie
endpoints-replay-warning = Każde zdarzenie z tego okresu, które punkt końcowy obecnie przyjmuje, zostanie wysłane ponownie, { $emphasis }.
endpoints-replay-warning-emphasis = nawet jeśli już je doręczono
endpoints-replay-or-recover = Aby wysłać tylko to, co nie dotarło, { $link }.
endpoints-replay-or-recover-link = użyj odzyskiwania
endpoints-replay-from-hint = Tak daleko wstecz, jak długo przechowujemy doręczenia.
endpoints-replay-types = Tylko te typy zdarzeń
endpoints-replay-types-hint = Opcjonalnie. Nazwy lub wzorce, oddzielone spacjami lub przecinkami.
endpoints-start-replay = Rozpocznij wysyłkę

## How far either has come

endpoints-running = W toku
endpoints-running-about = Możesz opuścić tę stronę, praca będzie trwać dalej.
endpoints-not-all-sent = Nie wszystko wysłano
endpoints-unsent = Nie udało się ponownie wysłać { $count } { $count ->
    [one] zdarzenia
    [few] zdarzeń
   *[many] zdarzeń
}.
endpoints-done = Gotowe
endpoints-nothing-to-send = W tym okresie nie było nic do wysłania.
endpoints-being-sent = To, co trafiło do kolejki, wysyłamy jak każde inne doręczenie.
endpoints-queued = Dodane do kolejki
endpoints-queued-about = Doręczenia uruchomione ponownie
endpoints-skipped = Pominięte
endpoints-skipped-about = Nieprzyjmowane przez punkt końcowy lub już niemożliwe do wysłania
endpoints-see-deliveries = Zobacz doręczenia
endpoints-refresh = Odśwież

## Why an event did not arrive

endpoints-why = Dlaczego to nie dotarło?
endpoints-why-about = Według stanu z chwili nadejścia zdarzenia.
endpoints-event-id = ID zdarzenia
endpoints-explain = Wyjaśnij
endpoints-why-hint = Podaj ID zdarzenia otrzymane od dostawcy.
endpoints-why-hint-with-history = Podaj ID zdarzenia z historii lub od dostawcy. Sprawdzenie jest bezpłatne.
endpoints-give-whole-id = podaj pełne ID zdarzenia, zaczynające się od evt_
endpoints-no-such-event = nie ma takiego zdarzenia; w ID może być literówka albo zdarzenie jest zbyt stare i już go nie przechowujemy
endpoints-open-delivery = Otwórz doręczenie
endpoints-see-watch = Zobacz obserwację
endpoints-see-endpoint = Zobacz punkt końcowy
endpoints-why-queued = Trafiło do kolejki
endpoints-why-early = Nadeszło za wcześnie
endpoints-why-early-detail = Zdarzenie przyjęto przed utworzeniem tego punktu końcowego.
endpoints-why-not-chosen = Nie należy do wybranych zdarzeń
endpoints-why-no-item = Żadna pozycja nie pasowała
endpoints-why-no-item-remedy = Dodaj odpowiednią pozycję, aby odtąd otrzymywać takie zdarzenia.
endpoints-why-filtered = Odrzucił je filtr
endpoints-why-filtered-remedy = Zmień filtr, aby odtąd otrzymywać takie zdarzenia.
endpoints-why-paused = Punkt końcowy był wstrzymany
endpoints-why-disabled = Punkt końcowy był wyłączony
endpoints-why-suspended = Konto było zawieszone
endpoints-why-suspended-detail = Plan już wtedy nie obowiązywał. Takich zdarzeń nie wysyłamy później.
endpoints-why-suspended-remedy = W przeglądzie zobaczysz, kiedy i dlaczego.
endpoints-why-deleted = Punkt końcowy był już usunięty
endpoints-why-erased = Treść została usunięta
endpoints-why-not-sent = Nie wysłano go do nikogo

## Choosing event types

type-picker-all = Wszystkie zdarzenia
type-picker-all-about = Także przyszłe typy, ale bez powiadomień o incydentach i punktach końcowych.
type-picker-prefix-about = Wszystkie typy z tym prefiksem, także przyszłe.
type-picker-others = Pozostałe
type-picker-notices = Powiadomienia i alerty
type-picker-endpoint-disabled = Punkt końcowy został wyłączony z powodu błędów.
type-picker-chosen = Już wybrane
type-picker-retired = Wycofany: nie ma nowych zdarzeń.
type-picker-label = Szukaj typów zdarzeń
type-picker-placeholder = Szukaj w nazwach i opisach
type-picker-search = Szukaj
type-picker-failed = Wyszukiwanie się nie udało. Spróbuj ponownie lub odśwież stronę.
type-picker-no-match = Żaden typ nie zawiera wszystkich tych słów.
type-picker-found = { $count } { $count ->
    [one] typ
    [few] typy
   *[many] typów
}.
type-picker-first = Pokazujemy pierwsze { $shown } z { $total } typów. Pozostałe znajdziesz przez wyszukiwanie.
