## The frame of every page

section-overview = Przegląd
section-endpoints = Punkty końcowe
section-deliveries = Doręczenia
section-event-types = Typy zdarzeń
section-watches = Obserwacje
section-history = Historia
section-watchlists = Alerty cenowe
section-usage = Wykorzystanie
section-audit = Dziennik zmian
sections = Działy
breadcrumb = Ścieżka nawigacji
skip-to-content = Przejdź do treści
live-mode = Tryb produkcyjny
test-mode = Tryb testowy
test-mode-about = Te dane są oddzielone od produkcyjnych i nic nie jest wysyłane.
switch-theme = Przełącz jasny lub ciemny motyw
back-to = Wróć do { $name }
back-to-provider = Wróć do dostawcy

## Signing in

sign-in = Zaloguj się
sign-in-purpose = Zarządzaj punktami końcowymi webhooków i sprawdzaj, co się stało z każdym doręczeniem.
sign-in-key = Klucz API
sign-in-key-hint = Masz tu takie uprawnienia jak ten klucz.
sign-in-no-key = Nie masz klucza? Poproś dostawcę o link do logowania.
sign-out = Wyloguj się
signed-out = Nie ma aktywnej sesji
signed-out-in-frame = Odśwież całą stronę, aby zalogować się ponownie. Jeśli to nie pomoże, zaktualizuj przeglądarkę lub zezwól tej stronie na pliki cookie.
signed-out-use-key = Zaloguj się kluczem API
link-title = Witamy
link-about = Ten link pozwala zalogować się tylko raz.
link-open = Otwórz panel

## What was just done

done-acknowledged = Incydent potwierdzony. Przypomnienia ustają, a następne udane doręczenie go zamknie.
done-created = Utworzono.
done-deleted = Usunięto.
done-discarded = Nowy sekret został odrzucony. Podpisywanie się nie zmieniło.
done-paused = Wstrzymano.
done-rerouted = Zapisano. To, co czekało w kolejce, zostało anulowane; można to wysłać przez odzyskiwanie.
done-resumed = Wznowiono.
done-retried = Nowa seria prób czeka w kolejce.
done-rotated = Nowy sekret już obowiązuje. Akceptuj stary jeszcze przez minutę.
done-saved = Zapisano.
done-tested = Zdarzenie testowe czeka w kolejce.

## What went wrong

not-found = Nie znaleziono
not-allowed = Brak uprawnień
did-not-work = To się nie udało
our-fault = Po naszej stronie wystąpił błąd
our-fault-advice = odśwież stronę za chwilę. Jeśli błąd się powtórzy, podaj dostawcy identyfikator { $reference }
back-to-dashboard = Wróć do panelu
refused-deleted-since = ten formularz został już wysłany, a to, czego dotyczył, później usunięto
refused-no-reads-left = w tym miesiącu Twój plan nie ma już odczytów historii; poproś dostawcę o więcej
lacks-scope = ta sesja nie ma uprawnienia { $scope }
form-from-another-site = ten formularz wysłano z innej witryny, więc niczego nie zrobiono
form-of-earlier-sign-in = ten formularz pochodzi z wcześniejszej sesji; odśwież jego stronę i spróbuj ponownie
form-too-large = ten formularz mieści najwyżej { $most } KiB; wróć i wyślij mniej
form-damaged = formularz dotarł uszkodzony; wróć i wyślij go ponownie
field-too-large = pole mieści najwyżej { $most } KiB; wróć i wyślij treść w częściach
too-many-fields = formularz może mieć najwyżej { $most } pól

## Statuses

delivery-pending = Oczekuje
delivery-sending = Wysyłanie
delivery-delivered = Doręczono
delivery-failed = Nieudane
delivery-cancelled = Anulowano
status-active = Działa
status-paused = Wstrzymano
status-disabled = Wyłączono
status-suspended = Zawieszono

## Lists and forms

cancel = Anuluj
copy = Kopiuj
pages = Strony
page-newest = Najnowsze
page-older = Starsze
page-first = Pierwsza
page-next = Następna
from = Od
until = Do
filter-whole-names = Podaj wzorzec, np. order.*, albo pełną nazwę typu. Tag musi być pełny, a wielkość liter ma znaczenie.
silence-caveat = Brak powiadomienia nie dowodzi, że nic się nie zmieniło. Dowiadujesz się tylko o tym, co opublikowały źródła dostawcy, a one bywają spóźnione lub niepełne.
silence-caveat-land = Przed podjęciem decyzji sprawdź urzędowy rejestr.

## Numbers and times. The patterns are strftime's.

percent = { $value }%
pattern-day = %-d.%m
pattern-date = %-d.%m.%Y
pattern-clock = %H:%M
pattern-exact = %-d.%m.%Y, %H:%M:%S %Z
pattern-typed-date = %d.%m.%Y
pattern-typed-time = %d.%m.%Y %H:%M
example-date = dd.mm.rrrr
example-time = dd.mm.rrrr gg:mm
give-a-date = podaj datę, np. 31.03.2027, albo datę z godziną, np. 31.03.2027 14:30
just-now = przed chwilą
time-ago = { $count } { $unit ->
    [second] s
    [minute] min
    [hour] godz.
   *[day] dni
} temu
time-ahead = za { $count } { $unit ->
    [second] s
    [minute] min
    [hour] godz.
   *[day] dni
}

## Unsubscribing from price mail

unsubscribe-question = Wyłączyć alerty cenowe?
unsubscribe-consequence = Wyłączysz wszystkie alerty cenowe, które ten nadawca wysyła na Twój adres.
unsubscribe-button = Wypisz się
unsubscribe-done = Subskrypcja została anulowana
unsubscribe-confirmation = Alerty cenowe od tego nadawcy zostały wyłączone. Możesz zamknąć tę stronę.
unsubscribe-unknown = Ten link jest niepełny lub już nie działa. Użyj linku z najnowszego alertu cenowego.
