## The first page

overview-about = Stan Twoich webhooków.
overview-open-incidents = Otwarte incydenty
overview-among-newest = Wśród najnowszych punktów końcowych
overview-watch-needs-attention = Ale obserwacja wymaga uwagi
overview-none-failing = Żaden punkt końcowy nie zawodzi
overview-all-acknowledged = Wszystkie potwierdzone
overview-unacknowledged = Niepotwierdzone: { $count }
overview-latest = Ostatnie doręczenia
overview-view-all = Pokaż wszystkie
overview-new-endpoint = Nowy punkt końcowy
overview-new-watch = Nowa obserwacja
overview-failing = { $name } nie przyjmuje doręczeń
overview-began = Zaczęło się { $when }.
overview-look = Sprawdź
overview-no-endpoints = Obecnie nie ma żadnych.
overview-first = Odbierz pierwszy webhook
overview-first-advice = Wskaż, dokąd wysyłać zdarzenia. Każde podpiszemy, w razie błędu ponowimy, a wynik pokażemy tutaj.
overview-step-add = Dodaj punkt końcowy
overview-step-add-about = Podaj adres HTTPS i wybierz zdarzenia, które ma otrzymywać.
overview-step-verify = Zweryfikuj podpis
overview-step-verify-about = Twój sekret działa z każdą biblioteką Standard Webhooks.
overview-step-test = Wyślij test
overview-step-test-about = Po kilku sekundach zobaczysz treść i status odpowiedzi serwera.
overview-more-warnings = Jeszcze { $count } { $count ->
    [one] ostrzeżenie
    [few] ostrzeżenia
   *[many] ostrzeżeń
} o Twoich obserwacjach

## Whether the plan lets events through

standing-nothing-sent = Zawieszono: nic nie jest wysyłane
standing-suspended = To konto jest zawieszone
standing-expired = Twój plan wygasł { $time }. Nic nie trafia do punktów końcowych, a zdarzenia z tego okresu nie zostaną wysłane później. Odnów plan u dostawcy.
standing-expired-with-watches = Twój plan wygasł { $time }. Nic nie trafia do punktów końcowych ani obserwacji, a zdarzenia z tego okresu nie zostaną wysłane później. Odnów plan u dostawcy.
standing-watches-suspended = Twoje obserwacje są zawieszone
standing-see-watches = Zobacz obserwacje
standing-expiring = Twój plan wkrótce wygaśnie
standing-expiring-detail = Kończy się { $when }, { $time }. Od tej chwili nic nie będzie wysyłane. Jeśli nie odnawia się sam, odnów go wcześniej u dostawcy.
standing-gap = W powiadomieniach była przerwa
standing-gaps = W powiadomieniach były przerwy
standing-gap-expired = Od { $from } do { $until } nic nie było wysyłane, bo Twój plan wygasł.
standing-gap-items = Od { $from } do { $until } obserwacje niczego nie wysyłały, bo pozycji było więcej, niż pozwalał plan.
standing-search-gap = Przeszukaj te dni
standing-more-gaps = Wcześniejsze przerwy: { $count }, pierwsza od { $time }.
standing-gap-advice = Zdarzenia z przerwy nie są wysyłane później. Poproś o nie dostawcę.
standing-gap-advice-with-history = Zdarzenia z przerwy nie są wysyłane później. Te, które ominęły obserwacje, znajdziesz w historii; o pozostałe poproś dostawcę.
standing-too-many-items = Masz w obserwacjach { $count } { $count ->
    [one] pozycję
    [few] pozycje
   *[many] pozycji
}, a limit planu to { $limit }. Obserwacje niczego nie wysyłają, a zdarzenia z tego okresu nie zostaną wysłane później. Usuń { $excess } { $excess ->
    [one] pozycję
    [few] pozycje
   *[many] pozycji
} albo poproś dostawcę o większy plan.

## Figures and charts

traffic-last-minute = W ostatniej minucie
traffic-last-week = W ostatnich 7 dniach
traffic-counting = Trwa liczenie
traffic-success-rate = Skuteczność
traffic-failed = Nieudane: { $count }
traffic-none-finished = Żadne się jeszcze nie zakończyło
traffic-latency = Mediana opóźnienia
traffic-most-within = 95% w ciągu { $time }
traffic-no-attempts = Nie było jeszcze prób
traffic-first = Są już pierwsze doręczenia
traffic-first-advice = Wykres i liczby pojawią się w ciągu minuty.
traffic-period = Okres
traffic-day = 24 godziny
traffic-week = 7 dni
traffic-over-time = Doręczenia w czasie
traffic-causes = Niedoręczone według przyczyny
chart-bar = { $day }, od { $clock }
chart-zone = Strefa czasowa: { $zone }
chart-summary = { $count } { $count ->
    [one] doręczenie
    [few] doręczenia
   *[many] doręczeń
} w czasie

## Usage

usage-about = Ile wykorzystujesz ze swojego planu. Doręczenia i ponowienia nie są limitowane.
usage-endpoints-note = Webhooki obserwacji się nie liczą.
usage-items = Pozycje obserwacji
usage-items-note = Pozycja zajmuje jedno miejsce bez względu na wielkość obszaru.
usage-watchlists-note = Po jednym na każdy produkt i cenę docelową.
usage-reads = Odczyty historii
usage-reads-note = Zdarzenia odczytane z historii w tym miesiącu. Licznik zeruje się co miesiąc, według UTC.
usage-no-limit = bez limitu
usage-not-in-plan = poza planem
usage-of = z { $limit }

## The audit log

audit-about = 100 ostatnich zmian, każda z identyfikatorem klucza lub linku, którym ją wprowadzono.
audit-empty = Niczego jeszcze nie zmieniono
audit-empty-advice = Zmiany wprowadzone tutaj lub przez API są widoczne przez 30 dni.
audit-action = Czynność
audit-by = Kto
audit-when = Kiedy
audit-provider = Twój dostawca
audit-dashboard-viewed = Otwarto panel
audit-delivery-retried = Ponowiono doręczenie
audit-endpoint-created = Utworzono punkt końcowy
audit-endpoint-deleted = Usunięto punkt końcowy
audit-endpoint-enabled = Wznowiono punkt końcowy
audit-endpoint-paused = Wstrzymano punkt końcowy
audit-endpoint-recovered = Rozpoczęto odzyskiwanie
audit-endpoint-replayed = Wysłano zdarzenia ponownie
audit-endpoint-tested = Wysłano zdarzenie testowe
audit-endpoint-updated = Zmieniono punkt końcowy
audit-incident-acknowledged = Potwierdzono incydent
audit-rotation-activated = Aktywowano nowy sekret
audit-rotation-cancelled = Odrzucono nowy sekret
audit-rotation-staged = Utworzono nowy sekret
audit-secret-rotated = Wymieniono sekret
audit-watch-created = Utworzono obserwację
audit-watch-deleted = Usunięto obserwację
audit-watch-updated = Zmieniono obserwację
audit-watchlist-created = Utworzono alert cenowy
audit-watchlist-deleted = Usunięto alert cenowy
audit-watchlist-updated = Zmieniono alert cenowy
audit-watchlists-imported = Zaimportowano alerty cenowe

## The catalogue of event types

catalogue-about = O czym możemy Cię powiadamiać i co zawiera każde zdarzenie.
catalogue-search-label = Szukaj typów zdarzeń
catalogue-search-example = Szukaj po nazwie lub opisie
catalogue-search = Szukaj
catalogue-empty = Brak typów
catalogue-no-match = Żaden typ nie zawiera wszystkich tych słów.
catalogue-unknown = nie ma takiego typu zdarzenia
catalogue-retired = Wycofany
catalogue-planned = Planowany
catalogue-for-watches = Do obserwacji
catalogue-built-in = Wbudowany
catalogue-add-endpoint = Dodaj punkt końcowy
catalogue-add-watch = Dodaj obserwację
catalogue-retired-on = Wycofany { $date }
catalogue-retired-about = Nie ma nowych zdarzeń tego typu. Wcześniejsze są nadal doręczane.
catalogue-planned-about = Nic jeszcze nie publikuje tego typu, więc nie można go wybrać.
catalogue-to-endpoints = Trafia do punktów końcowych, które go subskrybują.
catalogue-to-watches = Trafia do pasujących obserwacji i do historii.
catalogue-subject = Jego pole subject zawsze zawiera { $fields }.
catalogue-undescribed = Nie ma schematu ani przykładu.
catalogue-what-follows = Poniżej opisano pole { $field } z treści żądania.
catalogue-example = Przykład
catalogue-nth-example = Przykład { $number }
catalogue-schema = Schemat JSON
catalogue-fields = Pola
catalogue-required = wymagane
catalogue-more-fields = Pozostałe są w schemacie poniżej.
catalogue-either = { $first } lub { $second }
catalogue-count = { $count } { $count ->
    [one] typ
    [few] typy
   *[many] typów
}
