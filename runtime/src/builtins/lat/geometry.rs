//! Points, lines and polygons in two dimensions: read from hex EWKB or from WKT, and written as WKT.

use smallvec::SmallVec;

use crate::builtins::strings::NEW_STRING;
use crate::number::FloatText;
use crate::{Fault, Heap, TextBuilder, Value, memory};

type Point = [f64; 2];
/// What the points of a geometry take, for its text. Rings of a single point would take more.
const BYTES_PER_CHARACTER: usize = 12;

type Line = SmallVec<[Point; 16]>;
type Rings = SmallVec<[Line; 1]>;

enum Geometry {
    /// With one point, or none if it is empty.
    Point(Line),
    Line(Line),
    Polygon(Rings),
}

/// The hex digits that are still to be read.
struct Binary<'a> {
    rest: &'a [u8],
    little_endian: bool,
}

impl Binary<'_> {
    fn unsigned(&mut self, bytes: usize) -> Option<u64> {
        let digits = self.rest.split_off(..2 * bytes)?;
        let digit = |value: u64, digit: &u8| Some(value << 4 | u64::from(char::from(*digit).to_digit(16)?));
        let value = digits.iter().try_fold(0, digit)?;
        Some(if self.little_endian { value.swap_bytes() >> (64 - 8 * bytes) } else { value })
    }

    fn point(&mut self) -> Option<Point> {
        Some([self.unsigned(8)?, self.unsigned(8)?].map(f64::from_bits))
    }

    fn line(&mut self) -> Option<Line> {
        (0..self.unsigned(4)?).map(|_| self.point().filter(is_finite)).collect()
    }
}

fn is_finite(point: &Point) -> bool {
    point.iter().all(|coordinate| coordinate.is_finite())
}

impl Geometry {
    fn from_hex(hex: &str) -> Option<Self> {
        const HAS_SRID: u64 = 0x2000_0000;
        memory::require(BYTES_PER_CHARACTER * hex.len());
        let mut binary = Binary { rest: hex.as_bytes(), little_endian: false };
        binary.little_endian = binary.unsigned(1).filter(|order| *order <= 1)? == 1;
        let code = binary.unsigned(4)?;
        if code & HAS_SRID != 0 {
            binary.unsigned(4)?;
        }
        let geometry = match code & !HAS_SRID {
            1 => Self::Point(match binary.point()? {
                [x, y] if x.is_nan() && y.is_nan() => Line::new(),
                point => Line::from_slice(&[Some(point).filter(is_finite)?]),
            }),
            2 => Self::Line(binary.line()?),
            3 => Self::Polygon(
                (0..binary.unsigned(4)?)
                    .map(|_| binary.line().filter(|ring| !ring.is_empty()))
                    .collect::<Option<_>>()?,
            ),
            _ => return None,
        };
        binary.rest.is_empty().then_some(geometry)
    }

    /// Reads a point or a polygon.
    fn from_text(text: &str) -> Option<Self> {
        fn inside(text: &str) -> Option<&str> {
            text.trim().strip_prefix('(')?.strip_suffix(')')
        }
        let point = |text: &str| {
            let mut coordinates = text.split_whitespace().map(|number| number.parse().ok());
            Some([coordinates.next()??, coordinates.next()??])
                .filter(|it| is_finite(it) && coordinates.next().is_none())
        };
        let ring = |(position, text): (usize, &str)| {
            let text = if position == 0 { text } else { text.trim_start().strip_prefix(',')? };
            inside(text)?.split(',').map(point).collect()
        };
        memory::require(BYTES_PER_CHARACTER * text.len());
        let text = text.trim();
        let (keyword, body) = text.split_at(text.find(|character: char| !character.is_ascii_alphabetic())?);
        let is_empty = body.trim().eq_ignore_ascii_case("EMPTY");
        if keyword.eq_ignore_ascii_case("POINT") {
            Some(Self::Point(if is_empty { Line::new() } else { Line::from_slice(&[point(inside(body)?)?]) }))
        } else if !keyword.eq_ignore_ascii_case("POLYGON") {
            None
        } else if is_empty {
            Some(Self::Polygon(Rings::new()))
        } else {
            inside(body)?
                .trim()
                .split_inclusive(')')
                .enumerate()
                .map(ring)
                .collect::<Option<_>>()
                .map(Self::Polygon)
        }
    }

    fn written<'a>(&self, heap: &'a Heap) -> Value<'a> {
        fn list<T>(out: &mut TextBuilder, items: &[T], write: impl Fn(&mut TextBuilder, &T)) {
            for (position, item) in items.iter().enumerate() {
                out.push_str(if position == 0 { "(" } else { ", " });
                write(out, item);
            }
            out.push_str(if items.is_empty() { " EMPTY" } else { ")" });
        }
        let line = |out: &mut TextBuilder, line: &Line| {
            list(out, line, |out, point| {
                let [x, y] = point.map(FloatText::javascript);
                out.extend([x.as_str(), " ", y.as_str()]);
            });
        };
        heap.build_string(|out| match self {
            Self::Point(points) | Self::Line(points) => {
                out.push_str(if matches!(self, Self::Point(_)) { "POINT" } else { "LINESTRING" });
                line(out, points);
            }
            Self::Polygon(rings) => {
                out.push_str("POLYGON");
                list(out, rings, line);
            }
        })
    }
}

/// Twice the area, positive if the ring runs counter-clockwise. It is taken around the first point, which keeps a
/// small ring far from the origin precise.
fn signed_area(ring: &[Point]) -> f64 {
    let Some([x, y]) = ring.first() else { return 0.0 };
    ring.array_windows().map(|[from, to]| (from[0] - x) * (to[1] - y) - (to[0] - x) * (from[1] - y)).sum()
}

builtins! {
    /// Converts hex EWKB, in either case and byte order, to WKT, dropping the SRID. It takes a point, a line string
    /// or a polygon in two dimensions; anything else fails the record.
    #[name(lat = "st_geomfromewkb")]
    #[example(lat, "st_geomfromewkb('0020000001000010E64025000000000000404E000000000000')" => r#""POINT(10.5 60)""#)]
    #[example(lat, "st_geomfromewkb('0101')" => "error")]
    #[is(returning(NEW_STRING))]
    fn st_geomfromewkb(heap, hex: &'a str) -> Result<Value<'a>, Fault> {
        let message = "`st_geomfromewkb` needs the hex EWKB of a point, line string or polygon in two dimensions";
        Geometry::from_hex(hex).map(|geometry| geometry.written(heap)).ok_or_else(|| Fault::invalid(message))
    }

    /// The WKT of a point, from two numbers, or from one string of WKT or hex EWKB.
    #[name(lat = "st_point")]
    #[example(lat, "st_point(`10.75`, `59.9`)" => r#""POINT(10.75 59.9)""#)]
    #[example(lat, "st_point('point (1.0 2)')" => r#""POINT(1 2)""#)]
    #[example(lat, "st_point('10.75', '59.9')" => "error")]
    #[is(returning(NEW_STRING))]
    fn st_point(heap, longitude: Value<'a>, latitude: Option<f64>) -> Result<Value<'a>, Fault> {
        let geometry = match latitude {
            Some(latitude) => longitude.number().map(|longitude| [longitude.to_f64(), latitude]).filter(is_finite)
                .map(|point| Geometry::Point(Line::from_slice(&[point]))),
            None => heap.str(longitude).and_then(|text| Geometry::from_text(text).or_else(|| Geometry::from_hex(text))),
        };
        match geometry {
            Some(point @ Geometry::Point(_)) => Ok(point.written(heap)),
            _ => Err(Fault::invalid("`st_point` needs two numbers, or a point as WKT or hex EWKB")
                .with_help("convert coordinates that are text with to_number(…)")),
        }
    }

    /// Makes the outer ring of a WKT polygon run counter-clockwise, and its holes clockwise.
    #[name(lat = "st_forceccw")]
    #[example(lat, "st_forceccw('POLYGON((0 0, 0 1, 1 0, 0 0))')" => r#""POLYGON((0 0, 1 0, 0 1, 0 0))""#)]
    #[is(returning(NEW_STRING))]
    fn st_forceccw(heap, polygon: &'a str) -> Result<Value<'a>, Fault> {
        let Some(Geometry::Polygon(mut rings)) = Geometry::from_text(polygon) else {
            return Err(Fault::invalid("`st_forceccw` needs the WKT of a polygon in two dimensions"));
        };
        for (position, ring) in rings.iter_mut().enumerate() {
            if signed_area(ring) * if position == 0 { 1.0 } else { -1.0 } < 0.0 {
                ring.reverse();
            }
        }
        Ok(Geometry::Polygon(rings).written(heap))
    }
}
