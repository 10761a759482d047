// Duktape, running a script that uses closures, objects, strings, regular expressions and JSON.

#include <duktape.c>
#include <stdio.h>

static const char SCRIPT[] =
    "function queens(size) {"
    "  var columns = [];"
    "  return (function place(row) {"
    "    if (row == size) return 1;"
    "    for (var ways = 0, at = 0; at < size; at++) {"
    "      columns[row] = at;"
    "      for (var r = 0; r < row && columns[r] != at && Math.abs(columns[r] - at) != row - r; r++);"
    "      if (r == row) ways += place(row + 1);"
    "    }"
    "    return ways;"
    "  })(0);"
    "}"
    "var stock = [], totals = {};"
    "for (var i = 0; i < 400; i++) stock.push({ code: 'part-' + (i * 7919 % 1000).toString(36), price: i / 8 });"
    "JSON.parse(JSON.stringify(stock)).forEach(function (item) {"
    "  var shelf = /-(\\w)/.exec(item.code)[1].toUpperCase();"
    "  totals[shelf] = (totals[shelf] || 0) + item.price;"
    "});"
    "queens(7) + ' ' + Object.keys(totals).map(function (shelf) { return shelf + totals[shelf]; }).join();";

int main(void) {
  duk_context *context = duk_create_heap_default();
  int failed = duk_peval_string(context, SCRIPT);
  puts(duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return failed;
}
