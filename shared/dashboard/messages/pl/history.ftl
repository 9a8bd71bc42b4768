## The form

history-about = Przeszukuj wszystkie opublikowane zdarzenia, także nieobserwowane.
history-words = Słowa
history-words-hint = W etykiecie zdarzenia.
history-municipality = Gmina
history-municipality-hint = Jej kod TERYT.
history-key = Klucz
history-watch = Obserwacja
history-watch-hint = To, co pasuje do jej pozycji.
history-any-watch = Bez ograniczenia
history-parcels = Działki
history-parcels-hint = Dowolna z nich, po jednej w wierszu.
history-detected-from = Wykryto od
history-detected-hint = Kiedy do nas dotarło. Dni według strefy { $zone }.
history-detected-until = Wykryto do
history-occurred-from = Wystąpiło od
history-occurred-hint = Data podana przez źródło.
history-occurred-until = Wystąpiło do
history-some-types = Tylko wybrane typy zdarzeń
history-types = Typy
history-place = Tylko w miejscu na mapie
history-area = Obszar
history-area-example = 20,9; 52,1; 21,2; 52,4
history-area-hint = Narysowany powyżej, GeoJSON albo zachód; południe; wschód; północ.
history-point = Punkt
history-point-example = 21,0122; 52,2297
history-point-hint = Najpierw długość, potem szerokość geograficzna.
history-count = Policz zdarzenia
history-free = W trybie testowym odczyty są bezpłatne.
history-price-of-counting = Liczenie kosztuje jeden odczyt.
history-no-reads-left = W tym miesiącu Twój plan nie ma już odczytów; poproś dostawcę o więcej.
history-incomplete = formularz dotarł niekompletny; wyszukaj ponownie
history-not-json = to nie jest poprawny JSON ({ $error })
history-look-back = Co pasowałoby w ostatnim miesiącu?
history-look-back-about = Obecne pozycje zestawione z ostatnimi 30 dniami historii.
history-reads-left = W tym miesiącu masz jeszcze { $count } { $count ->
    [one] odczyt
    [few] odczyty
   *[many] odczytów
}.

## What a search finds, and what it costs

history-no-match = Żadne zdarzenie nie pasuje
history-no-match-yet = Na razie brak zdarzeń, ale starsze nie zostały przeszukane
history-no-match-advice = Użyj mniej kryteriów lub wydłuż okres.
history-cost = Każde wyświetlone lub wyeksportowane zdarzenie to jeden odczyt, więc wszystkie kosztują { $reads }.
history-cost-of-left = Każde wyświetlone lub wyeksportowane zdarzenie to jeden odczyt, więc wszystkie kosztują { $reads }. W tym miesiącu masz ich jeszcze { $left }.
history-unlimited = Twój plan nie ma limitu odczytów.
history-none-left = W tym miesiącu nie masz już żadnych; poproś dostawcę o więcej.
history-too-few-left = W tym miesiącu masz ich już tylko { $left }, więc wystarczą na najnowsze zdarzenia ({ $left }).
history-show-newest = Pokaż najnowsze ({ $count })
history-show = Pokaż
history-list = Zdarzenia, od najnowszych
history-older = Pokaż starsze zdarzenia
history-older-cost = Dodatkowe odczyty: najwyżej { $count }.
history-none-so-far = Na razie brak, ale można przeszukać starsze.
history-no-more = To już wszystko.
history-more-ids = { $ids } i jeszcze { $count }
history-id = ID
history-occurred = Wystąpiło
history-detected = Wykryto
history-your-watch = Obserwacja
history-was-it-sent = Czy zostało wysłane?
history-data = Dane
history-data-cut = Reszta jest w eksporcie.
history-export = Eksportuj…
history-export-csv = Eksportuj do CSV
history-export-geojson = Eksportuj do GeoJSON
history-matches = { $count ->
    [one] Pasuje { $count } zdarzenie
    [few] Pasują { $count } zdarzenia
   *[many] Pasuje { $count } zdarzeń
}
history-matches-at-least = { $count ->
    [one] Pasuje co najmniej { $count } zdarzenie
    [few] Pasują co najmniej { $count } zdarzenia
   *[many] Pasuje co najmniej { $count } zdarzeń
}
history-cost-reads = { $count } { $count ->
    [one] odczyt
    [few] odczyty
   *[many] odczytów
}
history-cost-reads-at-least = co najmniej { $count } { $count ->
    [one] odczyt
    [few] odczyty
   *[many] odczytów
}

## An export in parts

history-export-too-large = Ten eksport nie mieści się w jednym pliku
history-export-too-large-advice = Pobierz ją, a potem przejdź do starszych zdarzeń.
history-export-ran-out = Odczyty w planie skończyły się przed końcem eksportu
history-export-ran-out-advice = Brakuje w niej starszych zdarzeń. Poproś dostawcę o więcej odczytów, a potem przejdź do następnej części.
history-export-download = Pobierz część { $part }
history-export-go-on = Przejdź do części { $part }
history-export-part = Część { $part } zawiera { $count } { $count ->
    [one] zdarzenie
    [few] zdarzenia
   *[many] zdarzeń
}, od najnowszych, i jest już rozliczona.
