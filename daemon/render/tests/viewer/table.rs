//! The function table's order, filters and pages.

use flameline_analysis::Span;
use flameline_render::viewer::{TableColumn, TableFilter, TableQuery, TableRange, View};

use crate::support::{Page, timed};

/// Both totals are 100, so a delta is also a share delta: up +30, gone -20, down -15, New +5, libSame 0.
fn page() -> Page {
    Page::compared(
        "up|a.js 10\ndown|b.js 40\ngone|b.js 20\nlibSame|c.js 30",
        "up|a.js 40\ndown|b.js 25\nNew|a.js 5\nlibSame|c.js 30",
    )
}

fn names(change: impl FnOnce(&mut TableQuery)) -> String {
    let mut query = TableQuery::default();
    change(&mut query);
    let rows = page().table(query, TableRange { count: 10, ..TableRange::default() }).rows;
    rows.into_iter().map(|row| row.name).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_first_order_is_the_causes_and_then_the_size_of_the_delta() {
    assert_eq!(names(|_| ()), "up down gone New libSame");
}

#[test]
fn every_column_sorts() {
    let by = |sort, ascending| names(|query| (query.sort, query.ascending) = (sort, ascending));
    assert_eq!(by(TableColumn::Name, true), "down gone libSame New up");
    assert_eq!(by(TableColumn::Place, true), "up New down gone libSame");
    assert_eq!(by(TableColumn::Baseline, false), "down libSame gone up New");
    assert_eq!(by(TableColumn::Current, false), "up libSame down New gone");
    assert_eq!(by(TableColumn::Delta, true), "gone down libSame New up");
    assert_eq!(by(TableColumn::ShareDelta, false), "up New libSame down gone");
}

#[test]
fn filters_and_the_search_narrow_it() {
    let only = |filter| names(|query| query.filter = filter);
    assert_eq!(only(TableFilter::Increased), "up");
    assert_eq!(only(TableFilter::Decreased), "down");
    assert_eq!(only(TableFilter::Newly), "New");
    assert_eq!(only(TableFilter::NoLonger), "gone");
    assert_eq!(names(|query| query.search = r"b\.js|^new".into()), "down gone New");
    assert_eq!(names(|query| query.only_my_code = true), "up down gone New");
}

#[test]
fn a_function_that_moved_is_neither_new_nor_gone() {
    let page = Page::compared("parse|p.js|1 10", "parse|p.js|2 10");
    let rows = |filter| {
        let query = TableQuery { filter, ..TableQuery::default() };
        page.table(query, TableRange { count: 10, ..TableRange::default() }).rows
    };
    assert_eq!(rows(TableFilter::All).iter().map(|row| row.note).collect::<Vec<_>>(), [Some("moved"); 2]);
    assert!(rows(TableFilter::Newly).is_empty() && rows(TableFilter::NoLonger).is_empty());
}

#[test]
fn a_page_says_where_a_function_outside_it_stands() {
    let page = page();
    let found =
        page.table(TableQuery::default(), TableRange { offset: 1, count: 1, find: Some(page.key("New")) });
    assert_eq!(
        (found.total, found.rows.len(), found.rows[0].name.as_str(), found.found),
        (5, 1, "down", Some(3))
    );
    let beyond = page.table(TableQuery::default(), TableRange { offset: 99, count: 9, find: None });
    assert!(beyond.rows.is_empty());
}

#[test]
fn the_table_the_details_and_the_sandwich_have_the_graphs_numbers() {
    let span = Some(Span { start: 10.0, end: 60.0 });
    let page = Page::timeline(timed("main;early 10\nmain;mine 10\nmain;mine;libSort 30\nmain;late 50"))
        .with(|scene| (scene.view, scene.span, scene.only_my_code) = (View::Aggregated, span, true));
    let query = TableQuery { span, only_my_code: true, ..TableQuery::default() };
    let rows = page.table(query, TableRange { count: 10, ..TableRange::default() }).rows;
    let own: Vec<_> = rows
        .iter()
        .map(|row| (&*row.name, row.measures.own.current, row.measures.own.current_share))
        .collect();
    assert_eq!(own, [("mine", 40.0, Some(80.0)), ("late", 10.0, Some(20.0)), ("main", 0.0, Some(0.0))]);
    let frame = page.at(2, 0.1);
    assert_eq!(
        (&frame.instance.own, &frame.function.unwrap().measures.own),
        (&rows[0].measures.own, &rows[0].measures.own)
    );
    assert_eq!(page.centred_on("early").at(0, 0.5).name, "mine");
}
