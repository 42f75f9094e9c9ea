//! Jobs as serde structs that borrow from the record and declare only the members that they need.
//!
//! Each is generic over the types of the values that it merely copies, so that it runs both with decoded
//! values and with `LazyValue`, which passes their text through. The suite counts the faster.

use std::borrow::Cow;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize, Serializer};
use sonic_rs::{JsonValueTrait, LazyValue};

use crate::protocol::Outcome;

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize, Serialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

pub trait Copied<'a>: Deserialize<'a> + Serialize {}
impl<'a, T: Deserialize<'a> + Serialize> Copied<'a> for T {}

#[derive(Deserialize)]
struct Payment<Amount> {
    total: Amount,
}

pub fn reshape<'a, S: Copied<'a>, Count: Copied<'a>, Amount: Copied<'a>>(
    record: &'a [u8],
    out: &mut Vec<u8>,
) -> Outcome {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Order<S, Count, Amount> {
        order_id: S,
        created_at: S,
        customer: Customer<S>,
        items: Vec<Line<S, Count, Amount>>,
        payment: Payment<Amount>,
    }
    #[derive(Deserialize)]
    struct Customer<S> {
        email: S,
        address: Address<S>,
    }
    #[derive(Deserialize)]
    struct Address<S> {
        city: S,
        country: S,
    }
    #[derive(Deserialize, Serialize)]
    struct Line<S, Count, Amount> {
        sku: S,
        #[serde(rename(deserialize = "quantity"))]
        qty: Count,
        #[serde(rename(deserialize = "unitPrice"))]
        price: Amount,
    }
    #[derive(Serialize)]
    struct Reshaped<S, Count, Amount> {
        id: S,
        created: S,
        buyer: Buyer<S>,
        lines: Vec<Line<S, Count, Amount>>,
        total: Amount,
    }
    #[derive(Serialize)]
    struct Buyer<S> {
        email: S,
        city: S,
        country: S,
    }

    let order: Order<S, Count, Amount> = sonic_rs::from_slice(record)?;
    let Customer { email, address: Address { city, country } } = order.customer;
    let reshaped = Reshaped {
        id: order.order_id,
        created: order.created_at,
        buyer: Buyer { email, city, country },
        lines: order.items,
        total: order.payment.total,
    };
    Ok(sonic_rs::to_writer(out, &reshaped)?)
}

pub fn select<'a, S: Copied<'a>, Count: Copied<'a>>(record: &'a [u8], out: &mut Vec<u8>) -> Outcome {
    #[derive(Deserialize, Serialize)]
    struct Post<S, Count> {
        id: Count,
        title: S,
        author: Author<S>,
        labels: Vec<Label<S>>,
        comments: Count,
    }
    #[derive(Deserialize)]
    struct Author<S> {
        login: S,
    }
    #[derive(Deserialize)]
    struct Label<S> {
        name: S,
    }
    impl<S: Serialize> Serialize for Author<S> {
        fn serialize<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
            self.login.serialize(to)
        }
    }
    impl<S: Serialize> Serialize for Label<S> {
        fn serialize<To: Serializer>(&self, to: To) -> Result<To::Ok, To::Error> {
            self.name.serialize(to)
        }
    }

    let post: Post<S, Count> = sonic_rs::from_slice(record)?;
    Ok(sonic_rs::to_writer(out, &post)?)
}

pub trait Address<'a>: Copied<'a> {
    fn region(&self) -> &'static str;
}

#[derive(Deserialize, Serialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct FullAddress<'a> {
    street: Text<'a>,
    city: Text<'a>,
    zip: Text<'a>,
    country: Text<'a>,
}

impl<'a> Address<'a> for FullAddress<'a> {
    fn region(&self) -> &'static str {
        region_of(&self.country.0)
    }
}

impl<'a> Address<'a> for LazyValue<'a> {
    fn region(&self) -> &'static str {
        region_of(self.get("country").as_str().unwrap_or_default())
    }
}

fn region_of(country: &str) -> &'static str {
    match country {
        "US" => "North America",
        "DE" => "Europe",
        _ => "Other",
    }
}

pub fn invoice<'a, A: Address<'a>>(record: &'a [u8], out: &mut Vec<u8>) -> Outcome {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Order<'a, A> {
        #[serde(borrow)]
        order_id: Text<'a>,
        created_at: Text<'a>,
        customer: Customer<'a, A>,
        payment: Payment<f64>,
        currency: Option<Text<'a>>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Customer<'a, A> {
        #[serde(borrow)]
        first_name: Text<'a>,
        last_name: Text<'a>,
        address: A,
    }
    #[derive(Serialize)]
    struct Invoice<'a, A> {
        id: &'a str,
        customer: &'a str,
        region: &'a str,
        date: &'a str,
        currency: &'a str,
        large: bool,
        address: &'a A,
    }

    let order: Order<A> = sonic_rs::from_slice(record)?;
    let mut customer = order.customer.last_name.0.to_uppercase();
    customer.extend([", ", &order.customer.first_name.0]);
    // The ISO 8601 parser is quicker than `strptime`.
    let created: DateTime = order.created_at.0.trim_end_matches('Z').parse()?;
    let invoice = Invoice {
        id: &order.order_id.0,
        customer: &customer,
        region: order.customer.address.region(),
        date: &jiff::fmt::strtime::format("%d/%m/%Y", created)?,
        currency: order.currency.as_ref().map_or("USD", |currency| &currency.0),
        large: order.payment.total > 1000.0,
        address: &order.customer.address,
    };
    Ok(sonic_rs::to_writer(out, &invoice)?)
}

pub fn event<'a, S: Copied<'a>, Id: Copied<'a>, Time: Copied<'a>>(
    record: &'a [u8],
    out: &mut Vec<u8>,
) -> Outcome {
    #[derive(Deserialize, Serialize)]
    struct Event<S, Id, Time> {
        id: Id,
        #[serde(rename(deserialize = "type"))]
        kind: S,
        #[serde(rename(deserialize = "userId"))]
        user: S,
        #[serde(rename(deserialize = "latencyMs"))]
        latency: Time,
    }
    Ok(sonic_rs::to_writer(out, &sonic_rs::from_slice::<Event<S, Id, Time>>(record)?)?)
}
