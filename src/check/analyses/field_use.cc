#include "check/analyses/field_use.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "check/walk.h"
#include "intrinsics/intrinsic.h"
#include "types/equality.h"
#include "types/search.h"

namespace szl {

// These intrinsics hand on parts of an array or map, and look into none but a map's keys.
constexpr std::string_view kPartTakers[] = {"$values", "element", "haskey", "keys", "lookup"};

class FieldUse::Collector : public tree::Walker {
 public:
  explicit Collector(std::vector<Shape>& shapes) : shapes_(shapes) {}

 private:
  void Visit(const tree::Expr& expr) override {
    if (const auto* select = std::get_if<tree::Select>(&expr.node)) {
      ShapeOf(*select->tuple->type).is_read[select->field] = true;
    } else if (const auto* test = std::get_if<tree::InProto>(&expr.node)) {
      ShapeOf(*test->tuple->type).is_read[test->field] = true;
    } else if (const auto* binary = std::get_if<tree::Binary>(&expr.node)) {
      if (binary->op != tree::BinaryOp::kAdd) ReadWhole(binary->left->type);
    } else if (const auto* call = std::get_if<tree::IntrinsicCall>(&expr.node)) {
      if (std::ranges::count(kPartTakers, call->intrinsic->name) == 0) {
        for (const tree::Expr* argument : call->arguments) ReadWhole(argument->type);
      }
    } else if (const auto* read = std::get_if<tree::ReadTable>(&expr.node)) {
      for (const tree::Expr* index : read->arguments) ReadWhole(index->type);
    } else if (const auto* convert = std::get_if<tree::Convert>(&expr.node)) {
      ReadWhole(convert->arguments[0]->type);
    }
    // A map compares its keys.
    if (expr.type->kind == Kind::kMap) ReadWhole(expr.type->key.type);
    VisitParts(expr);
  }

  void Visit(const tree::Stmt& stmt) override {
    if (const auto* emit = std::get_if<tree::Emit>(&stmt.node)) {
      for (const tree::Expr* index : emit->indices) ReadWhole(index->type);
      ReadWhole(emit->element->type);
      if (emit->weight != nullptr) ReadWhole(emit->weight->type);
    }
    VisitParts(stmt);
  }

  void ReadWhole(const Type* type) {
    if (!read_whole_.insert(type).second) return;
    AnyPart(*type, [&](const Type& part) {
      if (part.kind == Kind::kTuple) ShapeOf(part).is_read.assign(part.fields.size(), true);
      return false;
    });
  }

  Shape& ShapeOf(const Type& tuple) {
    const auto [entry, is_new] = shape_indices_.try_emplace(&tuple);
    if (is_new) {
      entry->second = IndexOf(shapes_, tuple);
      if (entry->second == shapes_.size()) {
        shapes_.push_back({&tuple, std::vector<bool>(tuple.fields.size())});
      }
    }
    return shapes_[entry->second];
  }

  std::vector<Shape>& shapes_;
  std::unordered_map<const Type*, size_t> shape_indices_;
  std::unordered_set<const Type*> read_whole_;
};

FieldUse::FieldUse(const tree::Program& program) { Collector(shapes_).Walk(program); }

bool FieldUse::Reads(const Type& tuple, size_t field) const {
  const size_t index = IndexOf(shapes_, tuple);
  return index < shapes_.size() && shapes_[index].is_read[field];
}

size_t FieldUse::IndexOf(const std::vector<Shape>& shapes, const Type& tuple) {
  const auto matches = [&](const Shape& shape) {
    return SameTypeIgnoringProto(*shape.tuple, tuple);
  };
  return std::ranges::find_if(shapes, matches) - shapes.begin();
}

}  // namespace szl
