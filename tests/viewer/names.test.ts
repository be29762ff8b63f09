import { expect, test } from "vitest";
import { splitName } from "../../vscode-extension/webview/format";

test.each([
  ["example.com/shop/search.(*Index).Rank", "Rank"],
  ["example.com/shop/search.Rank.func1.2", "Rank.func1.2"],
  ["<shop::Cart as core::fmt::Debug>::fmt", "fmt"],
  ["shop::total::{{closure}}", "total::{{closure}}"],
  ["com.shop.Cart.total(java.util.List)", "total(java.util.List)"],
  ["std::vector<geo::Point>::push_back", "push_back"],
  ["(garbage collector)", "(garbage collector)"],
])("the own name in %s is %s", (name, own) => {
  expect(splitName(name)).toEqual([name.slice(0, -own.length), own]);
});
