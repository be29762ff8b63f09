//! The viewer's page formats numbers with code of its own, whose tests read the same cases.

use flameline_model::Dimension::{Bytes, Milliseconds, Unitless};
use flameline_render::format;
use serde_json::{Map, Value};

#[test]
fn numbers_are_formatted_as_the_page_formats_them() {
    let cases: Map<String, Value> =
        serde_json::from_str(include_str!("../../../../fixtures/numbers.json")).unwrap();
    for (name, rows) in cases {
        for row in rows.as_array().unwrap() {
            let value = row[0].as_f64().unwrap();
            let dimension =
                [Milliseconds, Bytes, Unitless].into_iter().find(|it| serde_json::json!(it) == row[1]);
            let text = match name.as_str() {
                "weight" => format::precise_weight(value, dimension.unwrap()),
                "delta" => format::precise_delta(value, dimension.unwrap()),
                "share" => format::share(value),
                _ => format::points(value),
            };
            assert_eq!(text, *row.as_array().unwrap().last().unwrap());
        }
    }
}
