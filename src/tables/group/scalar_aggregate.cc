#include "tables/group/scalar_aggregate.h"

#include "tables/number_encoding.h"

namespace szl {

Value GetScalar(SzlType::Kind kind, SzlDecoder& in) {
  if (kind == SzlType::Kind::kNumber) return GetNumber(in).value();
  if (kind == SzlType::Kind::kFloat) return Value::Float(in.GetFloat());
  if (kind == SzlType::Kind::kBool) return Value::Bool(in.GetBool());
  return IsSigned(kind) ? Value::Int(in.GetInt()) : Value::Uint(in.GetUint());
}

void PutScalar(SzlType::Kind kind, Number value, SzlEncoder& out) {
  if (kind == SzlType::Kind::kNumber) return PutNumber(value, out);
  if (kind == SzlType::Kind::kFloat) return out.PutFloat(value.ToFloat());
  if (kind == SzlType::Kind::kBool) return out.PutBool(value.as_int() != 0);
  IsSigned(kind) ? out.PutInt(value.as_int()) : out.PutUint(value.as_int());
}

}  // namespace szl
