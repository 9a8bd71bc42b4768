## Lists of deliveries

deliveries-about = Droga każdego zdarzenia do każdego punktu końcowego, od najnowszych.
deliveries-event = Zdarzenie
deliveries-endpoint = Punkt końcowy
deliveries-status = Stan
deliveries-last-result = Ostatni wynik
deliveries-attempts = Próby
deliveries-created = Utworzono
deliveries-not-tried = Jeszcze bez prób
deliveries-any-status = Dowolny stan
deliveries-any-endpoint = Dowolny punkt końcowy
deliveries-id-filter = ID zdarzenia lub doręczenia
deliveries-event-type = Typ zdarzenia
deliveries-tag = Tag
deliveries-filter = Filtruj
deliveries-clear = Wyczyść
deliveries-choose-a-status = wybierz stan z listy
deliveries-give-whole-id = podaj pełne ID: dla zdarzenia zaczyna się ono od evt_, a dla doręczenia od wd_
deliveries-no-match-so-far = Na razie brak wyników
deliveries-search-older = Zostały jeszcze starsze doręczenia do przeszukania. Wybierz „Starsze”, aby szukać dalej.
deliveries-no-match = Brak pasujących doręczeń
deliveries-fewer-filters = Użyj mniejszej liczby filtrów. Zakończone doręczenia przechowujemy przez ograniczony czas.
deliveries-none-yet = Nie ma jeszcze doręczeń
deliveries-add-an-endpoint = Dodaj punkt końcowy i wyślij do niego test, a zobaczysz tu pierwsze.
deliveries-send-a-test = Zdarzenia pojawiają się tu, gdy tylko trafią do kolejki. Wyślij test, aby zobaczyć pierwsze.

## What a change would cancel

deliveries-queue-empty = Kolejka jest teraz pusta.
deliveries-queue = { $count ->
    [one] { $count } doręczenie z kolejki zostanie anulowane.
    [few] { $count } doręczenia z kolejki zostaną anulowane.
   *[many] { $count } doręczeń z kolejki zostanie anulowanych.
}
deliveries-queue-at-least = { $count ->
    [one] Co najmniej { $count } doręczenie z kolejki zostanie anulowane.
    [few] Co najmniej { $count } doręczenia z kolejki zostaną anulowane.
   *[many] Co najmniej { $count } doręczeń z kolejki zostanie anulowanych.
}

## One delivery

deliveries-attempt-count = { $count } { $count ->
    [one] próba
    [few] próby
   *[many] prób
}
deliveries-retry = Ponów
deliveries-send-again = Wyślij ponownie
deliveries-held = To doręczenie jest wstrzymane
deliveries-held-cooldown = Przerwa po błędach skończy się { $when }. Wznowienie punktu końcowego zakończy ją od razu.
deliveries-held-paused = Punkt końcowy jest wstrzymany.
deliveries-held-disabled = Punkt końcowy jest wyłączony.
deliveries-held-suspended = Punkt końcowy jest zawieszony.
deliveries-resume = Wznów punkt końcowy
deliveries-payload = Treść
deliveries-download = Pobierz oryginał
deliveries-payload-gone = Została usunięta lub nie jest już przechowywana.
deliveries-details = Szczegóły
deliveries-endpoint-deleted = Usunięty
deliveries-delivery = Doręczenie
deliveries-copy-id = Kopiuj ID doręczenia
deliveries-copy-event-id = Kopiuj ID zdarzenia
deliveries-copy-message-id = Kopiuj ID wiadomości
deliveries-of-event = Wszystkie jego doręczenia
deliveries-tags = Tagi
deliveries-origin = Pochodzenie
deliveries-sent-as-test = Wysłano jako test
deliveries-retries = Ponowienia
deliveries-manual-retries = Ręczne: { $used } z { $most }
deliveries-error-code = Kod błędu

## Its timeline

deliveries-timeline = Przebieg
deliveries-keep-replies = Zapisuj odpowiedzi serwera
deliveries-queued = Dodano do kolejki
deliveries-attempt = Próba { $number }
deliveries-next-attempt = Następna próba { $when }
deliveries-waiting = Czeka na swoją kolej
deliveries-waiting-about = Ruszy, gdy punkt końcowy będzie mógł je przyjąć
deliveries-sending-about = Czekamy na odpowiedź
deliveries-stopped = Zatrzymano
deliveries-stopped-about = Nie będzie kolejnych prób, chyba że je ponowisz
deliveries-reply = Odpowiedź na próbę { $number }
deliveries-reply-same = Odpowiedź była taka sama jak poprzednia.
deliveries-reply-cut = Zapisano tylko początek odpowiedzi.
deliveries-reply-lost = Treść odpowiedzi nie dotarła.
deliveries-reply-empty = Odpowiedź nie miała treści.

## What was not sent again, and why

skips-title = Dlaczego część pominięto
skips-not-found = Zdarzenie nie jest już przechowywane.
skips-payload-erased = Treść zdarzenia została usunięta.
skips-not-subscribed = Punkt końcowy nie subskrybuje tego typu zdarzeń. Dodaj typ i wyślij zdarzenie ponownie.
skips-filtered-out = Filtr punktu końcowego odrzuca to zdarzenie.
skips-not-matched = Zdarzenie nie pasowało wtedy do obserwacji albo nie ma w niej już pozycji, do której pasowało.
skips-meant-for-others = Powiadomienie lub alert dotyczyły innych punktów końcowych.
skips-suspended = Zdarzenie nadeszło, gdy konto było zawieszone.
skips-source-invalid = Ceny, których dotyczył alert, są już nieaktualne.
skips-alert-withdrawn = Powiadomienie już doręczono albo jego alert cenowy został wyłączony.
skips-retry-limit = Tego doręczenia nie można już ponawiać. Zdarzenie nadal można przesłać przez ponowną wysyłkę.
skips-too-old = Zdarzenie ma ponad siedem dni. Nadal można je przesłać przez ponowną wysyłkę.
skips-endpoint-inactive = Punkt końcowy został w tym czasie wstrzymany, wyłączony lub zawieszony.
skips-endpoint-changed = Punkt końcowy został później zmieniony lub usunięty.
skips-nobody-listens = Żaden punkt końcowy nie przyjmuje tego alertu.
skips-unreadable = Nie można odczytać zapisanych danych. Skontaktuj się z dostawcą.
skips-queuing = Dodajemy do kolejki
skips-queuing-about = Nowe doręczenie pojawi się tu za chwilę.
skips-not-sent = Nie wysłano ponownie
skips-queued = Ponownie dodano do kolejki
skips-queued-about = Nowe doręczenie ma to samo zdarzenie i nowe ID.
