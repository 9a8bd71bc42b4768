## The list

watchlists-about = Dowiedz się, gdy produkt stanieje lub znów będzie dostępny.
watchlists-new = Nowy alert cenowy
watchlists-import = Importuj
watchlists-empty = Nie ma jeszcze alertów cenowych
watchlists-empty-advice = Wskaż produkt i cenę docelową, a gdy cena spadnie poniżej niej, dostaniesz webhook lub e-mail.
watchlists-search-label = Szukaj alertów cenowych
watchlists-search-example = Produkt, etykieta lub adres
watchlists-search = Szukaj
watchlists-show-all = Pokaż wszystkie
watchlists-product = Produkt
watchlists-product-id = ID produktu
watchlists-rule = Reguła
watchlists-best-offer = Najlepsza oferta
watchlists-status = Status
watchlists-no-offer = Brak oferty
watchlists-see-offer = Zobacz ofertę
watchlists-no-match-yet = Na razie brak wyników
watchlists-no-match-yet-advice = Wybierz Starsze, aby szukać dalej.
watchlists-nothing-older = Nie ma starszych
watchlists-end = To już koniec listy.
watchlists-no-match = Żaden alert nie pasuje
watchlists-no-match-advice = Wpisz mniej słów albo fragment słowa.
watchlists-rule-below = Poniżej { $price }
watchlists-rule-drop = Spadek o { $percent }%
watchlists-rule-stock = Znów dostępny
watchlists-by-webhook = Webhookiem

## Whether it can fire

watchlists-watching = Czuwa
watchlists-paused-reason = Niczego nie wysyła do czasu wznowienia.
watchlists-paused-mail-reason = Niczego nie wysyła do czasu wznowienia. Możliwe, że odbiorca się wypisał.
watchlists-cannot-fire = Nie zadziała
watchlists-no-endpoint-reason = Żaden aktywny punkt końcowy nie odbiera watchlist.triggered albo Twój plan wygasł.
watchlists-no-mail-reason = Dostawca nie wysyła teraz e-maili albo Twój plan wygasł.
watchlists-expired = Ceny nieaktualne
watchlists-expired-reason = Nie zadziała, dopóki dostawca nie odświeży cen.
watchlists-no-offer-reason = Nie zadziała, dopóki nikt nie sprzedaje produktu w tej walucie.
watchlists-in-stock = Dostępny
watchlists-in-stock-reason = Zadziała, gdy produkt się wyprzeda i wróci do sprzedaży.
watchlists-triggered = Zadziałał
watchlists-triggered-reason = Zadziała znowu, gdy cena najpierw wróci do docelowej albo gdy ustawisz nową cenę docelową.

## One watchlist

watchlists-copy-id = Kopiuj ID alertu
watchlists-history = Historia cen
watchlists-no-prices = Nie ma jeszcze cen
watchlists-no-prices-advice = Wykres zacznie się od pierwszej oferty produktu.
watchlists-as-table = Pokaż jako tabelę
watchlists-chart-summary = Najlepsza oferta w { $currency } od { $date }: najniższa { $lowest }, najwyższa { $highest }, teraz { $latest }
watchlists-chart-summary-no-offer = Najlepsza oferta w { $currency } od { $date }: najniższa { $lowest }, najwyższa { $highest }, teraz brak oferty
watchlists-chart-lowest = Najlepsza oferta, najniższa { $price }
watchlists-chart-target = Cel { $price }
watchlists-price = Cena
watchlists-no-offer-in = Brak oferty w { $currency }
watchlists-with-shipping = { $price } i { $shipping } za wysyłkę
watchlists-seller = Sprzedawca
watchlists-alert = Alert
watchlists-drop-range = Z { $reference } do { $price } lub mniej
watchlists-sent = Powiadomienie
watchlists-sent-to = Na adres { $address }
watchlists-created = Utworzono

## The forms

watchlists-product-hint = Takie jak w danych cenowych.
watchlists-condition = Powiadom, gdy
watchlists-when-below = Cena spadnie poniżej docelowej
watchlists-when-drop = Cena spadnie o podany procent
watchlists-when-stock = Produkt znów będzie dostępny
watchlists-target = Cena docelowa
watchlists-target-hint = Dotyczy najlepszej oferty wraz z wysyłką.
watchlists-new-target-hint = W { $currency }. Gdy alert już zadziałał, nowa cena włącza go ponownie.
watchlists-percent = Spadek w procentach
watchlists-percent-hint = Od dzisiejszej najlepszej oferty, a potem od ceny z ostatniego alertu.
watchlists-new-percent-hint = Nowy procent liczy się od dzisiejszej najlepszej oferty.
watchlists-currency = Waluta
watchlists-currency-hint = Potrzebna tylko, gdy produkt jest sprzedawany w kilku.
watchlists-label = Etykieta
watchlists-label-hint = Opcjonalna. Bez niej używana jest nazwa produktu.
watchlists-email = Adres e-mail
watchlists-email-hint = Opcjonalny. Bez niego alert trafia do punktów końcowych, które odbierają watchlist.triggered.
watchlists-language = Język e-maila
watchlists-english = angielski
watchlists-finnish = fiński
watchlists-polish = polski
watchlists-create = Utwórz alert
watchlists-settings = Ustawienia
watchlists-save = Zapisz
watchlists-pause = Wstrzymaj
watchlists-resume = Wznów
watchlists-delete = Usuń
watchlists-delete-question = Usunąć ten alert cenowy?
watchlists-delete-warning = Tego nie można cofnąć. Aby wyłączyć alert na jakiś czas, wstrzymaj go.
watchlists-delete-confirm = Usuń alert
watchlists-give-number = podaj liczbę dla tej reguły
watchlists-other-currency = cena jest w { $actual }, a nie w { $typed }
watchlists-either = { $first } lub { $second }
watchlists-open-currency = to może być { $currencies }; podaj kod waluty
watchlists-three-decimals = { $typed } ma trzy miejsca po przecinku, czyli więcej niż ta waluta; wpisz { $thousands } albo { $decimal }, jeśli chodzi o ułamek

## Importing. The names of the columns must be ones that the import reads.

watchlists-import-title = Import alertów cenowych
watchlists-import-file = Arkusz
watchlists-import-hint = Plik xlsx lub CSV z jednym wierszem na alert. Te, które już masz, pozostaną bez zmian.
watchlists-import-product-about = Jego ID, takie jak w danych cenowych.
watchlists-import-target = Cena docelowa
watchlists-import-target-about = Np. 249,99 lub 1 249,90 zł. Albo jedna z dwóch kolejnych kolumn.
watchlists-import-percent = Procent
watchlists-import-percent-about = Spadek od dzisiejszej najlepszej oferty, np. 10.
watchlists-import-condition = Warunek
watchlists-import-condition-about = Potrzebny tylko po to, by wpisać „znów dostępny”.
watchlists-import-email = E-mail
watchlists-import-email-about = Opcjonalny. Bez niego alert trafia do Twoich punktów końcowych.
watchlists-import-others = Pozostałe
watchlists-import-others-about = Waluta, Etykieta i Język są opcjonalne. Nagłówki mogą być też po angielsku lub fińsku.
watchlists-import-back = Wróć do listy
watchlists-import-choose = wybierz plik
watchlists-import-too-long = ta strona przyjmuje naraz do { $most } wierszy; podziel plik
watchlists-import-existing = Już istniejące: { $count }.
watchlists-import-unread = Nieodczytane: { $places }.
watchlists-import-sheet = arkusz { $sheet }
watchlists-import-column = kolumna { $column }
watchlists-import-column-of-sheet = kolumna { $column } w arkuszu { $sheet }
watchlists-import-rows = Wiersze
watchlists-import-where = Miejsce
watchlists-import-result = Wynik
watchlists-import-row = Wiersz { $row }
watchlists-import-row-of-sheet = Wiersz { $row } w arkuszu { $sheet }
watchlists-import-row-created = Utworzono
watchlists-import-row-existed = Już istniał
watchlists-import-created = Utworzono { $count } { $count ->
    [one] alert cenowy
    [few] alerty cenowe
   *[many] alertów cenowych
}
watchlists-import-refused = Popraw { $count } { $count ->
    [one] wiersz
    [few] wiersze
   *[many] wierszy
}, a potem zaimportuj cały plik ponownie.
