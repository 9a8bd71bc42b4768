//! Line icons on a grid of 24.

use maud::{Markup, Render, html};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Icon(&'static str);

impl Icon {
    pub const ALERT: Self = Self("M12 4 21 19.5H3ZM12 10v4.5M12 17v.01");
    pub const AREA: Self = Self("M4 9 11 4l9 3.5-2 11L8 20ZM12 12v.01");
    pub const BACK: Self = Self("M20 12H5M11 6l-6 6 6 6");
    pub const BARS: Self = Self("M5 20v-7M12 20V5M19 20V10");
    pub const BRACES: Self = Self(
        "M9 4C6.5 4 7 7 7 9s-1.5 3-3 3c1.5 0 3 1 3 3s-.5 5 2 5M15 4c2.5 0 2 3 2 5s1.5 3 3 3c-1.5 0-3 1-3 3s.5 5-2 5",
    );
    pub const CALENDAR: Self = Self("M4 6h16v14H4ZM4 10.5h16M8.5 3.5V7M15.5 3.5V7");
    pub const CHECK: Self = Self("M5 12.5 10 17.5 19 7");
    pub const CLOCK: Self = Self("M12 3a9 9 0 1 0 .01 0ZM12 7.5V12l3 2");
    pub const COPY: Self = Self("M9 9h11v11H9ZM5 15H4V4h11v1");
    pub const CROSS: Self = Self("M7 7l10 10M17 7 7 17");
    pub const DOWNLOAD: Self = Self("M12 4v11M7.5 10.5 12 15l4.5-4.5M5 20h14");
    pub const EXIT: Self = Self("M10 4H5v16h5M10 12h10M16 8l4 4-4 4");
    pub const FRAME: Self = Self("M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5");
    pub const GAUGE: Self = Self("M5 19a9 9 0 1 1 14 0ZM12 14l3.5-4.5");
    pub const INFO: Self = Self("M12 3a9 9 0 1 0 .01 0ZM12 11v5M12 8v.01");
    pub const KEY: Self = Self("M8 11.5a4.5 4.5 0 1 0 .01 0ZM11.2 12.8 20 4M16.5 7.5l3 3");
    pub const LAYERS: Self = Self("M12 4l9 4.5-9 4.5-9-4.5ZM3 12.5l9 4.5 9-4.5M3 16.5l9 4.5 9-4.5");
    pub const LIST: Self = Self("M9 6h11M9 12h11M9 18h11M4.5 6v.01M4.5 12v.01M4.5 18v.01");
    pub const MINUS: Self = Self("M5 12h14");
    pub const PAUSE: Self = Self("M9 6v12M15 6v12");
    pub const PEOPLE: Self =
        Self("M9 4.5a3.5 3.5 0 1 0 .01 0ZM2.5 20a6.5 5.5 0 0 1 13 0M16 5a3.4 3.4 0 0 1 0 6M18 15a5.5 5.5 0 0 1 3.5 5");
    pub const PIN: Self =
        Self("M12 21c-2-3-6.5-7-6.5-11.5a6.5 6.5 0 0 1 13 0C18.5 14 14 18 12 21ZM12 7.5a2 2 0 1 0 .01 0Z");
    pub const PLUG: Self = Self("M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0ZM12 17v4");
    pub const PLUS: Self = Self("M12 5v14M5 12h14");
    pub const REDO: Self = Self("M19.5 13A7.5 7.5 0 1 1 18 7.5M19 3.5V8h-4.5");
    pub const SEARCH: Self = Self("M10.5 4a6.5 6.5 0 1 0 .01 0ZM15.3 15.3 20 20");
    pub const SEND: Self = Self("M20.5 3.5 14 20.5l-3.5-7-7-3.5ZM20.5 3.5l-10 10");
    pub const TAG: Self = Self("M4 4h8l8.5 8.5-8 8L4 12ZM8.5 8.5v.01");
    pub const THEME: Self = Self("M12 3a9 9 0 1 0 .01 0ZM12 3v18M12 9l6-3.5M12 14l8.5-5M12 19l8.5-5");
}

impl Render for Icon {
    fn render(&self) -> Markup {
        html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(self.0) {} } }
    }
}
