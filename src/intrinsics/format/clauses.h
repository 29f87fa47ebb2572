// The formats of a table's file() and proc() clauses, in which text from a record must stay text.
//
// An argument is guarded unless it is marked Marker::kStatic. A format that is just "%s" is not
// guarded either: the program wrote no folder and no command, and so has chosen that the argument
// be the whole of it.
#pragma once

#include "intrinsics/call_site.h"
#include "intrinsics/format/template.h"
#include "runtime/routine.h"

namespace szl {

// Undefined if guarded text would take the name out of the folder that the format gives.
Routine BindPathFormat(const CallSite& site, FormatTemplate format);

// Guarded text reaches the command as it is, whatever the shell would have made of it.
// Undefined if it stands in shell arithmetic and is not an integer.
Routine BindCommandFormat(const CallSite& site, FormatTemplate format);

}  // namespace szl
