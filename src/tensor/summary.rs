//! The numeric summary of `-s`, worked out in one pass and constant memory.

use super::dtype::{DType, Kind, Value, complex_text, figure};

/// Elements are taken in batches that stay in the first-level cache as doubles.
pub(super) const BATCH: usize = 2048;
/// Independent running results, which the compiler keeps in vector registers.
const LANES: usize = 8;
/// Of a mean or deviation. Further digits would depend on the order of summing.
const DIGITS: usize = 12;

pub(super) struct Summary {
    dtype: DType,
    total: u64,
    nan: u64,
    negative_infinite: u64,
    positive_infinite: u64,
    /// From here on, of the finite elements only.
    negative: u64,
    zero: u64,
    extremes: Option<(Value, Value)>,
    /// Of the real and the imaginary parts.
    moments: [Moments; 2],
    doubles: Vec<f64>,
}

impl Summary {
    pub fn new(dtype: DType) -> Self {
        Self {
            dtype,
            total: 0,
            nan: 0,
            negative_infinite: 0,
            positive_infinite: 0,
            negative: 0,
            zero: 0,
            extremes: None,
            moments: Default::default(),
            doubles: Vec::new(),
        }
    }

    pub fn add(&mut self, elements: &[u8]) {
        self.total += (elements.len() / self.dtype.size) as u64;
        if self.dtype.kind == Kind::Bool {
            // Counts that fit a byte are summed sixteen at a time.
            let zeros = |bytes: &[u8]| bytes.iter().map(|&byte| u8::from(byte == 0)).sum::<u8>();
            self.zero += elements.chunks(192).map(zeros).map(u64::from).sum::<u64>();
            return;
        }
        let mut doubles = std::mem::take(&mut self.doubles);
        for batch in elements.chunks(BATCH * self.dtype.size) {
            self.dtype.to_doubles(batch, &mut doubles);
            if self.dtype.kind == Kind::Complex {
                self.add_complex(doubles.as_chunks().0);
            } else {
                self.add_real(batch, &mut doubles);
            }
        }
        self.doubles = doubles;
    }

    fn add_real(&mut self, batch: &[u8], doubles: &mut Vec<f64>) {
        let mut total = sum(doubles, |value| value);
        if !total.is_finite() {
            let before = doubles.len() as u64;
            let [below, above] =
                [-f64::INFINITY, f64::INFINITY].map(|end| count(doubles, |value| value == end));
            keep_finite(doubles);
            self.negative_infinite += below;
            self.positive_infinite += above;
            self.nan += before - doubles.len() as u64 - below - above;
            total = sum(doubles, |value| value);
        }
        let Some((min, max)) = extremes(doubles) else { return };
        if min <= 0.0 {
            self.negative += count(doubles, |value| value < 0.0);
            self.zero += count(doubles, |value| value == 0.0);
        }
        self.moments[0].add(doubles, total);
        if self.dtype.kind == Kind::Float {
            return self.reach(Value::Float(min), Value::Float(max));
        }
        // A double drops the last digits of a large integer, so a new extreme is looked up in the bytes.
        let exact = self.extremes.map(|(low, high)| (low.parts()[0], high.parts()[0]));
        if min.abs().max(max) < 2f64.powi(53) {
            self.reach(Value::Int(min as i128), Value::Int(max as i128));
        } else if exact.is_none_or(|(low, high)| min <= low || max >= high) {
            self.dtype.values(batch).for_each(|value| self.reach(value, value));
        }
    }

    fn add_complex(&mut self, values: &[[f64; 2]]) {
        let mut finite = [Vec::with_capacity(values.len()), Vec::with_capacity(values.len())];
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for &value @ [real, imaginary] in values {
            let is_negative = (real < 0.0) | ((real == 0.0) & (imaginary < 0.0));
            if real.is_finite() && imaginary.is_finite() {
                self.negative += u64::from(is_negative);
                self.zero += u64::from(value == [0.0; 2]);
                if real <= low[0] && value < low {
                    low = value;
                }
                if real >= high[0] && value > high {
                    high = value;
                }
                finite[0].push(real);
                finite[1].push(imaginary);
            } else if real.is_nan() || imaginary.is_nan() {
                self.nan += 1;
            } else if is_negative {
                self.negative_infinite += 1;
            } else {
                self.positive_infinite += 1;
            }
        }
        if !finite[0].is_empty() {
            self.reach(Value::Complex(low[0], low[1]), Value::Complex(high[0], high[1]));
            for (moments, parts) in self.moments.iter_mut().zip(finite) {
                moments.add(&parts, sum(&parts, |part| part));
            }
        }
    }

    fn reach(&mut self, low: Value, high: Value) {
        let (min, max) = self.extremes.unwrap_or((low, high));
        self.extremes = Some((if low < min { low } else { min }, if high > max { high } else { max }));
    }

    /// Two small tables: the counts, then the figures of the finite elements.
    pub fn text(&self) -> String {
        if self.total == 0 {
            return "No summary: there are no elements.\n".to_owned();
        }
        let finite = self.total - self.nan - self.negative_infinite - self.positive_infinite;
        let positive = finite - self.negative - self.zero;
        let is_bool = self.dtype.kind == Kind::Bool;
        let counts = [
            ("nan", self.nan),
            ("-inf", self.negative_infinite),
            ("negative", self.negative),
            (if is_bool { "False" } else { "zero" }, self.zero),
            (if is_bool { "True" } else { "positive" }, positive),
            ("+inf", self.positive_infinite),
            ("total", self.total),
        ];
        let counts = counts.into_iter().filter(|(_, count)| *count > 0);
        let counts = table(counts.map(|(name, count)| (name, count.to_string())));
        let Some((min, max)) = self.extremes else { return counts };
        let [real, imaginary] = self.moments.map(|moments| figure(moments.sum / finite as f64, DIGITS));
        let mean = if self.dtype.kind == Kind::Complex { complex_text(real, imaginary) } else { real };
        let deviation = ((self.moments[0].squares + self.moments[1].squares) / finite as f64).sqrt();
        let (min, max) = (self.dtype.text(min), self.dtype.text(max));
        counts + &table([("min", min), ("max", max), ("mean", mean), ("std", figure(deviation, DIGITS))])
    }
}

fn table(columns: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let (mut names, mut values) = (String::new(), String::new());
    for (name, value) in columns {
        let width = name.len().max(value.len());
        names += &format!("  {name:>width$}");
        values += &format!("  {value:>width$}");
    }
    format!("{names}\n{values}\n")
}

/// Batches are merged by the formula of Chan, Golub and LeVeque, which stays exact around a large mean.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sum: f64,
    /// Of the distances from the mean.
    squares: f64,
}

impl Moments {
    fn add(&mut self, values: &[f64], total: f64) {
        let count = values.len() as f64;
        let mean = total / count;
        self.squares += sum(values, |value| (value - mean) * (value - mean));
        if self.count > 0.0 && self.squares.is_finite() {
            let gap = mean - self.sum / self.count;
            self.squares += gap * gap * (self.count * count / (self.count + count));
        }
        self.count += count;
        self.sum += total;
    }
}

fn fold(values: &[f64], start: f64, step: impl Fn(f64, f64) -> f64) -> [f64; LANES] {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [start; LANES];
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| step(lanes[lane], chunk[lane]));
    }
    lanes[0] = rest.iter().fold(lanes[0], |result, &value| step(result, value));
    lanes
}

fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    fold(values, 0.0, |sum, value| sum + term(value)).iter().sum()
}

pub(super) fn count(values: &[f64], test: impl Fn(f64) -> bool) -> u64 {
    values.iter().map(|&value| u64::from(test(value))).sum()
}

/// Plain comparisons, since `f64::min` pays for minding NaN and there is none here.
fn extremes(values: &[f64]) -> Option<(f64, f64)> {
    let first = *values.first()?;
    let lows = fold(values, first, |low, value| if low < value { low } else { value });
    let highs = fold(values, first, |high, value| if high > value { high } else { value });
    Some((lows.into_iter().fold(first, f64::min), highs.into_iter().fold(first, f64::max)))
}

/// `retain` without its branch, which scattered NaNs would make unpredictable.
fn keep_finite(values: &mut Vec<f64>) {
    let mut kept = 0;
    for at in 0..values.len() {
        let value = values[at];
        values[kept] = value;
        kept += usize::from(value.is_finite());
    }
    values.truncate(kept);
}
