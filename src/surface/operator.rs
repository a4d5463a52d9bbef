//! Python's operators, and the forms of expression that work like them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    MatrixMultiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    BitOr,
    BitXor,
    BitAnd,
    Negate,
    Plus,
    Invert,
    Not,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Is,
    IsNot,
    In,
    NotIn,
    /// `body if test else other`, with the test first.
    Choice,
    /// `value[index]`
    Index,
    /// `start:stop:step`, with `None` for what is left out.
    Slice,
    /// `{a, b}`
    Set,
    /// `{key: value}`, with keys and values in turn.
    Dict,
    /// `*items`
    Unpack,
    /// `f"{a}b"`, as its pieces.
    Format,
    /// The shape of the parameters, then their defaults, then the body.
    Lambda,
}

impl Operator {
    pub(super) fn render(self, operands: &[String]) -> String {
        let infix = |symbol: &str| format!("({})", operands.join(&format!(" {symbol} ")));
        let prefix = |symbol: &str| format!("{symbol}{}", operands.concat());
        let operand = |at: usize| operands.get(at).map_or("", String::as_str);
        match self {
            Self::Add => infix("+"),
            Self::Subtract => infix("-"),
            Self::Multiply => infix("*"),
            Self::MatrixMultiply => infix("@"),
            Self::Divide => infix("/"),
            Self::FloorDivide => infix("//"),
            Self::Modulo => infix("%"),
            Self::Power => infix("**"),
            Self::ShiftLeft => infix("<<"),
            Self::ShiftRight => infix(">>"),
            Self::BitOr => infix("|"),
            Self::BitXor => infix("^"),
            Self::BitAnd => infix("&"),
            Self::And => infix("and"),
            Self::Or => infix("or"),
            Self::Equal => infix("=="),
            Self::NotEqual => infix("!="),
            Self::Less => infix("<"),
            Self::LessOrEqual => infix("<="),
            Self::Greater => infix(">"),
            Self::GreaterOrEqual => infix(">="),
            Self::Is => infix("is"),
            Self::IsNot => infix("is not"),
            Self::In => infix("in"),
            Self::NotIn => infix("not in"),
            Self::Negate => prefix("-"),
            Self::Plus => prefix("+"),
            Self::Invert => prefix("~"),
            Self::Not => prefix("not "),
            Self::Unpack => prefix("*"),
            Self::Choice => format!("({} if {} else {})", operand(1), operand(0), operand(2)),
            Self::Index => format!("{}[{}]", operand(0), operand(1)),
            Self::Slice => {
                let parts: Vec<_> =
                    operands.iter().map(|part| if part == "None" { "" } else { part }).collect();
                let text = parts.join(":");
                text.strip_suffix(':').unwrap_or(&text).to_owned()
            }
            Self::Set => format!("{{{}}}", operands.join(", ")),
            Self::Dict => {
                format!(
                    "{{{}}}",
                    operands.chunks(2).map(|pair| pair.join(": ")).collect::<Vec<_>>().join(", ")
                )
            }
            Self::Format => format!("format({})", operands.join(", ")),
            Self::Lambda => match operands {
                [shape, body] => format!("lambda {shape}: {body}"),
                [shape, defaults @ .., body] => {
                    format!("lambda {shape} (with {}): {body}", defaults.join(", "))
                }
                _ => String::new(),
            },
        }
    }
}
