//! The names and separators of the supported locales, spelled as in Java 17.

use jiff::civil::Weekday;

use super::PatternError;

/// A locale. The default is en-US.
#[derive(Clone, Copy, Debug)]
pub struct Locale(pub(super) &'static Symbols);

impl Locale {
    /// Reads a tag such as `pt-BR`, or a bare language, in any case.
    pub fn new(tag: &str) -> Result<Self, PatternError> {
        Self::find(tag).ok_or_else(|| {
            PatternError::bad_pattern("locale", tag, "it is not one of those supported")
                .with_help("use en-US, en-GB, pt-BR, es-ES, es-MX, de-DE or fr-FR")
        })
    }

    fn find(tag: &str) -> Option<Self> {
        let named = |known: &&Symbols| {
            tag.eq_ignore_ascii_case(known.tag) || tag.eq_ignore_ascii_case(&known.tag[..2])
        };
        [&EN_US, &PT_BR, &EN_GB, &ES_ES, &ES_MX, &DE_DE, &FR_FR].into_iter().find(named).map(Self)
    }
}

impl Default for Locale {
    fn default() -> Self {
        Self(&EN_US)
    }
}

#[derive(Debug)]
pub(super) struct Symbols {
    tag: &'static str,
    pub decimal: char,
    pub group: char,
    pub currency: &'static str,
    pub currency_code: &'static str,
    pub first_weekday: Weekday,
    /// How many of its days a week needs in a year or month to count as its first.
    pub days_in_first_week: i64,
    pub months: Names,
    /// From Monday.
    pub weekdays: Names,
    pub half_days: &'static [&'static str],
    pub eras: Names,
    pub quarters: Names,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Names {
    pub short: &'static [&'static str],
    pub full: &'static [&'static str],
}

const EN_US: Symbols = Symbols {
    tag: "en-US",
    decimal: '.',
    group: ',',
    currency: "$",
    currency_code: "USD",
    first_weekday: Weekday::Sunday,
    days_in_first_week: 1,
    months: Names {
        short: &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
        full: &[
            "January",
            "February",
            "March",
            "April",
            "May",
            "June",
            "July",
            "August",
            "September",
            "October",
            "November",
            "December",
        ],
    },
    weekdays: Names {
        short: &["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
        full: &["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"],
    },
    half_days: &["AM", "PM"],
    eras: Names { short: &["BC", "AD"], full: &["Before Christ", "Anno Domini"] },
    quarters: Names {
        short: &["Q1", "Q2", "Q3", "Q4"],
        full: &["1st quarter", "2nd quarter", "3rd quarter", "4th quarter"],
    },
};

const EN_GB: Symbols = Symbols {
    tag: "en-GB",
    decimal: '.',
    group: ',',
    currency: "£",
    currency_code: "GBP",
    first_weekday: Weekday::Monday,
    days_in_first_week: 4,
    months: Names {
        short: &["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sept", "Oct", "Nov", "Dec"],
        ..EN_US.months
    },
    half_days: &["am", "pm"],
    ..EN_US
};

const PT_BR: Symbols = Symbols {
    tag: "pt-BR",
    decimal: ',',
    group: '.',
    currency: "R$",
    currency_code: "BRL",
    first_weekday: Weekday::Sunday,
    days_in_first_week: 1,
    months: Names {
        short: &[
            "jan.", "fev.", "mar.", "abr.", "mai.", "jun.", "jul.", "ago.", "set.", "out.", "nov.", "dez.",
        ],
        full: &[
            "janeiro",
            "fevereiro",
            "março",
            "abril",
            "maio",
            "junho",
            "julho",
            "agosto",
            "setembro",
            "outubro",
            "novembro",
            "dezembro",
        ],
    },
    weekdays: Names {
        short: &["seg.", "ter.", "qua.", "qui.", "sex.", "sáb.", "dom."],
        full: &[
            "segunda-feira",
            "terça-feira",
            "quarta-feira",
            "quinta-feira",
            "sexta-feira",
            "sábado",
            "domingo",
        ],
    },
    half_days: &["AM", "PM"],
    eras: Names { short: &["a.C.", "d.C."], full: &["antes de Cristo", "depois de Cristo"] },
    quarters: Names {
        short: &["T1", "T2", "T3", "T4"],
        full: &["1º trimestre", "2º trimestre", "3º trimestre", "4º trimestre"],
    },
};

const ES_ES: Symbols = Symbols {
    tag: "es-ES",
    decimal: ',',
    group: '.',
    currency: "€",
    currency_code: "EUR",
    first_weekday: Weekday::Monday,
    days_in_first_week: 4,
    months: Names {
        short: &["ene", "feb", "mar", "abr", "may", "jun", "jul", "ago", "sept", "oct", "nov", "dic"],
        full: &[
            "enero",
            "febrero",
            "marzo",
            "abril",
            "mayo",
            "junio",
            "julio",
            "agosto",
            "septiembre",
            "octubre",
            "noviembre",
            "diciembre",
        ],
    },
    weekdays: Names {
        short: &["lun", "mar", "mié", "jue", "vie", "sáb", "dom"],
        full: &["lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo"],
    },
    half_days: &["a.\u{a0}m.", "p.\u{a0}m."],
    eras: Names { short: &["a. C.", "d. C."], full: &["antes de Cristo", "después de Cristo"] },
    quarters: Names {
        short: &["T1", "T2", "T3", "T4"],
        full: &["1.er trimestre", "2.º trimestre", "3.er trimestre", "4.º trimestre"],
    },
};

const ES_MX: Symbols = Symbols {
    tag: "es-MX",
    decimal: '.',
    group: ',',
    currency: "$",
    currency_code: "MXN",
    first_weekday: Weekday::Sunday,
    days_in_first_week: 1,
    months: Names {
        short: &[
            "ene.", "feb.", "mar.", "abr.", "may.", "jun.", "jul.", "ago.", "sep.", "oct.", "nov.", "dic.",
        ],
        ..ES_ES.months
    },
    ..ES_ES
};

const DE_DE: Symbols = Symbols {
    tag: "de-DE",
    decimal: ',',
    group: '.',
    currency: "€",
    currency_code: "EUR",
    first_weekday: Weekday::Monday,
    days_in_first_week: 4,
    months: Names {
        short: &[
            "Jan.", "Feb.", "März", "Apr.", "Mai", "Juni", "Juli", "Aug.", "Sept.", "Okt.", "Nov.", "Dez.",
        ],
        full: &[
            "Januar",
            "Februar",
            "März",
            "April",
            "Mai",
            "Juni",
            "Juli",
            "August",
            "September",
            "Oktober",
            "November",
            "Dezember",
        ],
    },
    weekdays: Names {
        short: &["Mo.", "Di.", "Mi.", "Do.", "Fr.", "Sa.", "So."],
        full: &["Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag"],
    },
    half_days: &["AM", "PM"],
    eras: Names { short: &["v. Chr.", "n. Chr."], full: &["v. Chr.", "n. Chr."] },
    quarters: Names {
        short: &["Q1", "Q2", "Q3", "Q4"],
        full: &["1. Quartal", "2. Quartal", "3. Quartal", "4. Quartal"],
    },
};

const FR_FR: Symbols = Symbols {
    tag: "fr-FR",
    decimal: ',',
    group: '\u{202f}',
    currency: "€",
    currency_code: "EUR",
    first_weekday: Weekday::Monday,
    days_in_first_week: 4,
    months: Names {
        short: &[
            "janv.", "févr.", "mars", "avr.", "mai", "juin", "juil.", "août", "sept.", "oct.", "nov.", "déc.",
        ],
        full: &[
            "janvier",
            "février",
            "mars",
            "avril",
            "mai",
            "juin",
            "juillet",
            "août",
            "septembre",
            "octobre",
            "novembre",
            "décembre",
        ],
    },
    weekdays: Names {
        short: &["lun.", "mar.", "mer.", "jeu.", "ven.", "sam.", "dim."],
        full: &["lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche"],
    },
    half_days: &["AM", "PM"],
    eras: Names {
        short: &["av. J.-C.", "ap. J.-C."], full: &["avant Jésus-Christ", "après Jésus-Christ"]
    },
    quarters: Names {
        short: &["T1", "T2", "T3", "T4"],
        full: &["1er trimestre", "2e trimestre", "3e trimestre", "4e trimestre"],
    },
};
