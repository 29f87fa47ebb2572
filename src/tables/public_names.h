// The public table interface is also the internal one.
#pragma once

#include "base/status.h"
#include "sawzall/table.h"

namespace szl {

using sawzall::SzlAggregate;
using sawzall::SzlColumn;
using sawzall::SzlDecoder;
using sawzall::SzlEmit;
using sawzall::SzlEncoder;
using sawzall::SzlField;
using sawzall::SzlRanking;
using sawzall::SzlResults;
using sawzall::SzlTabEntry;
using sawzall::SzlTabKind;
using sawzall::SzlTableType;
using sawzall::SzlTabWriter;
using sawzall::SzlType;

}  // namespace szl
