//! The functions that make a list or read one.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use super::{Data, Evaluated, Evaluator, FUNCTION_ARGUMENT, Function, Term, Unknown};
use crate::cloudformation::dynamic;
use crate::document::{Node, ValueKind};
use crate::format::ip::{self, Cidr};
use crate::wording::count;

impl<'a> Evaluator<'_, 'a> {
    /// A whole number, if it is static. `what` describes `range`.
    fn number(&mut self, function: Function, node: Node<'a>, range: RangeInclusive<u32>, what: &str) -> Option<u32> {
        let value = self.scalar(function, node)?;
        let number = value.text()?.trim().parse().ok().filter(|number| range.contains(number));
        let counts = self.is_taken() || Term::from(node).text().is_some();
        self.expect(number.is_some() || !counts, function, what, &value);
        number
    }

    pub(super) fn select(&mut self, argument: Term<'a>) -> Option<Evaluated<'a>> {
        let [position, list] = self.arguments(Function::Select, argument, "an index and a list")?;
        let index = self.number(Function::Select, position, 0..=u32::MAX, "an index from 0");
        match self.list_argument(Function::Select, list)?.data {
            Data::List(items) => {
                let (index, len) = (index?, items.len());
                items.into_iter().nth(index as usize).or_else(|| {
                    let message = format!("there is no item {index} in a list of {}", count(len, "item"));
                    let help = Some("the first item has the index 0".to_owned());
                    self.is_taken().then(|| self.fault_with(&FUNCTION_ARGUMENT, position, message, help))?
                })
            }
            Data::Unknown(Unknown::List) => Some(Data::Unknown(Unknown::Scalar).at(argument.node)),
            _ => None,
        }
    }

    pub(super) fn split(&mut self, argument: Term<'a>, at: Node<'a>) -> Option<Data<'a>> {
        let [delimiter, text] = self.arguments(Function::Split, argument, "a delimiter and a string")?;
        let (delimiter, value) = (self.delimiter(Function::Split, delimiter), self.scalar(Function::Split, text));
        let (delimiter, value) = (delimiter?, value?);
        Some(match (delimiter.text(), value.text()) {
            (Some(delimiter), Some(text)) if !delimiter.is_empty() && !text.contains(dynamic::OPENING) => {
                let item =
                    |part: &str| Evaluated { is_secret: value.is_secret, ..Data::string(part.to_owned()).at(at) };
                let is_affordable = self.template.spend(text.matches(delimiter).count());
                Data::List(is_affordable.then(|| text.split(delimiter).map(item).collect())?)
            }
            _ => Data::Unknown(Unknown::List),
        })
    }

    pub(super) fn zones(&mut self, region: Term<'a>) -> Option<Data<'a>> {
        if region.node.kind() != ValueKind::Null {
            let region = self.scalar(Function::GetAZs, region)?;
            let is_region = region.text().is_none_or(|text| {
                ["", "AWS::Region"].contains(&text) || text.ends_with(|c: char| c.is_ascii_digit() || c == '}')
            });
            let counts = self.is_taken();
            self.expect(is_region || !counts, Function::GetAZs, "a region", &region)?;
        }
        Some(Data::Unknown(Unknown::List))
    }

    pub(super) fn length(&mut self, argument: Term<'a>) -> Option<Data<'a>> {
        self.require_extensions("`Fn::Length`", argument.node);
        Some(match self.list_argument(Function::Length, argument)?.data {
            Data::List(items)
                if !items.iter().any(|item| matches!(item.data, Data::Absent | Data::Unknown(Unknown::Any))) =>
            {
                Data::Scalar(ValueKind::Integer, items.len().to_string().into())
            }
            _ => Data::Unknown(Unknown::Scalar),
        })
    }

    pub(super) fn cidr(&mut self, argument: Term<'a>, at: Node<'a>) -> Option<Data<'a>> {
        let [block, wanted, bits] =
            self.arguments(Function::Cidr, argument, "an address block, a count and host bits")?;
        let block = self.scalar(Function::Cidr, block);
        let wanted = self.number(Function::Cidr, wanted, 1..=256, "a count from 1 to 256");
        let bits = self.number(Function::Cidr, bits, 1..=128, "a number of bits from 1 to 128");
        let block = block?;
        let text = block.text().filter(|text| self.is_taken() && !text.contains(dynamic::OPENING));
        let (Some(text), Some(wanted), Some(bits)) = (text, wanted, bits) else {
            return Some(Data::Unknown(Unknown::List));
        };
        self.template.spend(2 * wanted as usize).then_some(())?;
        let parsed = ip::legacy_cidr(text).ok();
        self.expect(parsed.is_some(), Function::Cidr, "an address block such as `10.0.0.0/16`", &block)?;
        let Some(subnets) = subnets(parsed?, wanted, bits) else {
            let message =
                format!("{} has no room for {} with {bits} host bits", block.shown(), count(wanted as usize, "subnet"));
            return self.fault(&FUNCTION_ARGUMENT, block.at, message);
        };
        Some(Data::List(subnets.into_iter().map(|subnet| Data::string(subnet).at(at)).collect()))
    }
}

fn subnets(block: Cidr, wanted: u32, host_bits: u32) -> Option<Vec<String>> {
    let (width, first) = match block.masked().address {
        IpAddr::V4(address) => (32_u32, address.to_bits().into()),
        IpAddr::V6(address) => (128, address.to_bits()),
    };
    let prefix = width.checked_sub(host_bits)?;
    let room = 1_u128.checked_shl(prefix.checked_sub(block.prefix.into())?)?;
    let subnet = |index: u32| {
        let start = first + u128::from(index).checked_shl(host_bits).unwrap_or(0);
        let address: IpAddr =
            if width == 32 { Ipv4Addr::from_bits(start as u32).into() } else { Ipv6Addr::from_bits(start).into() };
        format!("{address}/{prefix}")
    };
    (u128::from(wanted) <= room).then(|| (0..wanted).map(subnet).collect())
}
