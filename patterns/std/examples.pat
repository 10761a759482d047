// Examples that stand beside a rule. Every build tries them.

#ifndef PATSEL_EXAMPLES
#define PATSEL_EXAMPLES

include "std.pat"

// `from` is written like a left side, with numbers for its constants. It is tried at each of its types, on each
// subtarget that has the rule's `Predicates` and the example's own.
class RuleExample<Rule rule, dag from> : Rule<from> {
  Rule Subject = rule;
  bit mustFire = true;
  // With these it is read as a rule that demands everything, and so states nothing.
  dag Demands = (ops);
  list<OpFlag> Keeps = [];
}

// `rule` is the first of its kind that applies to `from`.
class Fires<Rule rule, dag from> : RuleExample<rule, from>;

// It does not apply, or another comes first.
class DoesNotFire<Rule rule, dag from> : RuleExample<rule, from> {
  let mustFire = false;
}

// It fires, and builds exactly `to`, flags and all.
class Rewrites<Rule rule, dag from, dag to> : RuleExample<rule, from> {
  dag To = to;
  string Group = "";
}

#endif
