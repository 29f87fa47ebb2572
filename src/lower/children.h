#pragma once

#include "base/overloaded.h"
#include "check/tree.h"

namespace szl::tree {

template <class Node, class Visit>
void ForEachChild(const Node& parent, Visit visit) {
  const auto one = [&](const auto* node) {
    if (node != nullptr) visit(*node);
  };
  const auto all = [&](const auto& nodes) {
    for (const auto* node : nodes) one(node);
  };
  std::visit(Overloaded{
                 [&](const Composite& n) { all(n.items); },
                 [&](const Select& n) { one(n.tuple); },
                 [&](const Index& n) { one(n.base), one(n.index); },
                 [&](const Slice& n) { one(n.base), one(n.begin), one(n.end); },
                 [&](const Unary& n) { one(n.operand); },
                 [&](const Binary& n) { one(n.left), one(n.right); },
                 [&](const Call& n) { one(n.callee), all(n.arguments); },
                 [&](const IntrinsicCall& n) { all(n.arguments); },
                 [&](const Convert& n) { all(n.arguments); },
                 [&](const Defined& n) { one(n.operand); },
                 [&](const Fallback& n) { one(n.value), one(n.fallback); },
                 [&](const InProto& n) { one(n.tuple); },
                 [&](const BlockExpr& n) { all(n.body); },
                 [&](const Declare& n) { one(n.initializer); },
                 [&](const Assign& n) { one(n.place), one(n.value); },
                 [&](const Increment& n) { one(n.place); },
                 [&](const ClearProto& n) { one(n.place); },
                 [&](const Evaluate& n) { one(n.expr); },
                 [&](const Emit& n) {
                   one(n.table), all(n.indices), one(n.element), one(n.weight), one(n.destination),
                       one(n.format);
                 },
                 [&](const If& n) { one(n.condition), all(n.then), all(n.otherwise); },
                 [&](const Loop& n) { one(n.condition), all(n.body), all(n.step); },
                 [&](const Switch& n) {
                   one(n.tag);
                   for (const Case& c : n.cases) all(c.labels), all(c.body);
                   all(n.otherwise);
                 },
                 [&](const Scope& n) { all(n.body); },
                 [&](const Return& n) { one(n.value); },
                 [&](const Yield& n) { one(n.value); },
                 [](const auto&) {},
             },
             parent.node);
}

}  // namespace szl::tree
