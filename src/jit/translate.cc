// One instruction at a time, with each word of each register in a local of its own. LLVM turns the
// locals into SSA values, and then sees through constants' null owners and variables' states.

#include "jit/translate.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "jit/llvm_builder.h"
#include "kernels/kernels.h"

namespace szl::jit {
namespace {

using ir::Environment;
using ir::Instruction;
using ir::Op;
using ir::Reg;
using ir::RegClass;

enum Part : uint8_t { kWord, kExtent, kOwner };
// Of ir::NativeFunction and ir::NativeResume.
enum Parameter : uint8_t { kEnvironment, kLink, kIncoming, kResult, kDepth, kCells };

// Each kernel that is inlined adds to the time of compiling, so a huge program gets them only at
// its first calls.
constexpr size_t kMostInlinedKernels = 600;

struct Unit {
  const ir::Module& module;
  const Support& support;
  LLVMModuleRef target;
  std::vector<LLVMValueRef> functions;
  LLVMValueRef function_table = nullptr;
  size_t kernels_left = 0;
  bool counts_calls = false;
};

class FunctionTranslator {
 public:
  FunctionTranslator(Unit& unit, ir::FunctionId id, LLVMValueRef target)
      : unit_(unit),
        id_(id),
        function_(unit.module.function(id)),
        target_(target),
        b_(unit.target, target) {}

  // With a label, the function takes all registers and its cells from the interpreter.
  void Translate(ir::Label resume_at = ir::Label::kNone) {
    const bool resumes = resume_at != ir::Label::kNone;
    for (const RegClass reg_class : function_.registers) {
      std::array<LLVMValueRef, 3>& locals = locals_.emplace_back();
      locals[kWord] = b_.Local(reg_class == RegClass::kFloat ? b_.Double() : b_.Int(64));
      if (reg_class != RegClass::kValue) continue;
      locals[kExtent] = b_.Local(b_.Int(64));
      locals[kOwner] = b_.Local(b_.Int(64));
    }
    context_ = FromEnvironment(offsetof(Environment, context));
    // The record loop passes the record to main, where it can then stay in registers.
    input_ = id_ == ir::FunctionId::kMain && !resumes
                 ? Get(kIncoming)
                 : FromEnvironment(offsetof(Environment, input));
    cells_ = resumes ? Get(kCells) : LocalValues(function_.cell_count);
    routine_arguments_ = LocalValues(function_.most_arguments);
    routine_result_ = LocalValues(1);

    const size_t incoming = resumes ? function_.registers.size() : function_.parameter_count;
    for (uint32_t i = 0; i < incoming; ++i) LoadRegister(Reg{i}, Get(kIncoming), i * sizeof(Value));

    blocks_.resize(function_.code.size());
    for (const Instruction& in : function_.code) {
      if (in.target != ir::Label::kNone && BlockAt(in.target) == nullptr) {
        BlockAt(in.target) = b_.NewBlock();
      }
    }
    if (resumes) {
      LLVMBuildBr(b_, BlockAt(resume_at));
      b_.MoveTo(b_.NewBlock());
    }
    for (size_t at = 0; at < function_.code.size(); ++at) {
      if (blocks_[at] != nullptr) {
        if (b_.IsOpen()) LLVMBuildBr(b_, blocks_[at]);
        b_.MoveTo(blocks_[at]);
      }
      Translate(function_.code[at]);
    }
  }

 private:
  LLVMValueRef LocalValues(size_t count) { return b_.Local(b_.Int(64), 3 * count); }
  LLVMBasicBlockRef& BlockAt(ir::Label label) { return blocks_[function_.labels[Index(label)]]; }

  LLVMValueRef Get(Parameter parameter) { return LLVMGetParam(target_, parameter); }
  LLVMValueRef FromEnvironment(size_t offset) {
    return b_.Load(b_.Pointer(), Get(kEnvironment), offset);
  }

  size_t PartsOf(Reg reg) const { return function_.ClassOf(reg) == RegClass::kValue ? 3 : 1; }
  LLVMTypeRef TypeOf(Reg reg) const {
    return function_.ClassOf(reg) == RegClass::kFloat ? b_.Double() : b_.Int(64);
  }
  LLVMValueRef Get(Reg reg, size_t part = kWord) {
    return b_.Load(TypeOf(reg), locals_[Index(reg)][part]);
  }
  void Set(Reg reg, LLVMValueRef value, size_t part = kWord) {
    b_.Store(b_.Cast(value, TypeOf(reg)), locals_[Index(reg)][part]);
  }
  void SetValue(Reg reg, LLVMValueRef word, LLVMValueRef extent, LLVMValueRef owner) {
    Set(reg, word, kWord);
    Set(reg, extent, kExtent);
    Set(reg, owner, kOwner);
  }

  void LoadRegister(Reg reg, LLVMValueRef base, uint64_t offset) {
    for (size_t part = 0; part < PartsOf(reg); ++part) {
      Set(reg, b_.Load(TypeOf(reg), base, offset + part * sizeof(uint64_t)), part);
    }
  }
  void StoreRegister(Reg reg, LLVMValueRef base, uint64_t offset) {
    for (size_t part = 0; part < PartsOf(reg); ++part) {
      b_.Store(Get(reg, part), base, offset + part * sizeof(uint64_t));
    }
  }

  LLVMValueRef SizeOf(Reg value) {
    return LLVMBuildAnd(b_, Get(value, kExtent), b_.Word(UINT32_MAX), "");
  }
  LLVMValueRef ShiftCount(Reg count) { return LLVMBuildAnd(b_, Get(count), b_.Word(63), ""); }

  void JumpIf(LLVMValueRef condition, ir::Label target) {
    const bool is_rare = function_.labels[Index(target)] >= function_.labels[Index(function_.cold)];
    b_.BranchIf(condition, BlockAt(target), is_rare);
  }

  void Translate(const Instruction& in) {
    const auto binary = [&](LLVMOpcode op) {
      Set(in.dst, LLVMBuildBinOp(b_, op, Get(in.a), Get(in.b), ""));
    };
    const auto compare = [&](LLVMIntPredicate how) {
      Set(in.dst, LLVMBuildICmp(b_, how, Get(in.a), Get(in.b), ""));
    };
    const auto compare_floats = [&](LLVMRealPredicate how) {
      Set(in.dst, LLVMBuildFCmp(b_, how, Get(in.a), Get(in.b), ""));
    };
    LLVMValueRef zero = b_.Word(0);

    // clang-format off
    switch (in.op) {
      case Op::kWord: return Set(in.dst, b_.Word(in.immediate));
      case Op::kConstant: {
        const Value& constant = unit_.module.constants[in.immediate];
        return SetValue(in.dst, b_.Word(constant.word), b_.Word(constant.extent), zero);
      }
      case Op::kUnwrap:
      case Op::kMoveWord: return Set(in.dst, Get(in.a));
      case Op::kMoveValue: return SetValue(in.dst, Get(in.a), Get(in.a, kExtent), Get(in.a, kOwner));

      case Op::kAdd: return binary(LLVMAdd);
      case Op::kSubtract: return binary(LLVMSub);
      case Op::kMultiply: return binary(LLVMMul);
      case Op::kDivide: return binary(LLVMSDiv);
      case Op::kRemainder: return binary(LLVMSRem);
      case Op::kDivideUnsigned: return binary(LLVMUDiv);
      case Op::kRemainderUnsigned: return binary(LLVMURem);
      case Op::kShiftLeft: return Set(in.dst, LLVMBuildShl(b_, Get(in.a), ShiftCount(in.b), ""));
      case Op::kShiftRight: return Set(in.dst, LLVMBuildLShr(b_, Get(in.a), ShiftCount(in.b), ""));
      case Op::kAnd: return binary(LLVMAnd);
      case Op::kOr: return binary(LLVMOr);
      case Op::kXor: return binary(LLVMXor);
      case Op::kEqual: return compare(LLVMIntEQ);
      case Op::kNotEqual: return compare(LLVMIntNE);
      case Op::kLess: return compare(LLVMIntSLT);
      case Op::kLessEqual: return compare(LLVMIntSLE);
      case Op::kLessUnsigned: return compare(LLVMIntULT);
      case Op::kLessEqualUnsigned: return compare(LLVMIntULE);

      case Op::kAddFloat: return binary(LLVMFAdd);
      case Op::kSubtractFloat: return binary(LLVMFSub);
      case Op::kMultiplyFloat: return binary(LLVMFMul);
      case Op::kDivideFloat: return binary(LLVMFDiv);
      case Op::kEqualFloat: return compare_floats(LLVMRealOEQ);
      case Op::kNotEqualFloat: return compare_floats(LLVMRealUNE);
      case Op::kLessFloat: return compare_floats(LLVMRealOLT);
      case Op::kLessEqualFloat: return compare_floats(LLVMRealOLE);
      case Op::kIntToFloat: return Set(in.dst, LLVMBuildSIToFP(b_, Get(in.a), b_.Double(), ""));
      case Op::kFloatToInt: return Set(in.dst, Truncate(Get(in.a)));

      case Op::kSize: return Set(in.dst, SizeOf(in.a));
      case Op::kCharacters: return Set(in.dst, LLVMBuildLShr(b_, Get(in.a, kExtent), b_.Word(32), ""));
      case Op::kIsExclusive: return TranslateIsExclusive(in);
      case Op::kRetain: return TranslateRetain(in.a);
      case Op::kRelease: return TranslateRelease(in.a);
      case Op::kClear: return SetValue(in.dst, zero, zero, zero);

      case Op::kWrap: return SetValue(in.dst, Get(in.a), zero, zero);
      case Op::kInput:
        LoadRegister(in.dst, input_, 0);
        return Set(in.dst, zero, kOwner);
      case Op::kStatics: return Set(in.dst, FromEnvironment(offsetof(Environment, statics)));
      case Op::kCells: return Set(in.dst, cells_);
      case Op::kLink: return Set(in.dst, Get(kLink));
      case Op::kOffset: {
        LLVMValueRef bytes = LLVMBuildMul(b_, Get(in.b), b_.Word(in.immediate), "");
        return Set(in.dst, LLVMBuildAdd(b_, Get(in.a), bytes, ""));
      }
      case Op::kLoadByte: return Set(in.dst, b_.Load(b_.Int(8), Get(in.a)));
      case Op::kLoadWord:
      case Op::kLoadValue: return LoadRegister(in.dst, Get(in.a), in.immediate);
      case Op::kStoreByte: return b_.Store(b_.Cast(Get(in.b), b_.Int(8)), Get(in.a));
      case Op::kStoreWord:
      case Op::kStoreValue: return StoreRegister(in.b, Get(in.a), in.immediate);

      case Op::kRepeat: CheckInterrupt(); [[fallthrough]];
      case Op::kJump: return void(LLVMBuildBr(b_, BlockAt(in.target)));
      case Op::kJumpIf: return JumpIf(b_.IsNonZero(Get(in.a)), in.target);
      case Op::kJumpUnless: return JumpIf(LLVMBuildIsNull(b_, Get(in.a), ""), in.target);
      case Op::kJumpIfAbsent:
        return JumpIf(LLVMBuildICmp(b_, LLVMIntEQ, Get(in.a, kExtent), b_.Word(Value::kAbsent), ""), in.target);
      case Op::kJumpIfOutside:
        return JumpIf(LLVMBuildICmp(b_, LLVMIntUGE, Get(in.a), SizeOf(in.b), ""), in.target);

      case Op::kCall: return TranslateCall(in);
      case Op::kInvoke: return TranslateInvoke(in, unit_.functions[in.immediate], Get(in.a));
      case Op::kInvokeClosure: return TranslateInvoke(in, FunctionOf(in.a), Get(in.a, kExtent));
      case Op::kClosure: return SetValue(in.dst, b_.Word(in.immediate), Get(in.a), zero);
      case Op::kReturn:
        if (in.a != Reg::kNone) StoreRegister(in.a, Get(kResult), 0);
        return void(LLVMBuildRet(b_, LLVMConstInt(b_.Int(8), 1, 0)));
      case Op::kReturnUndefined: return void(LLVMBuildRet(b_, LLVMConstInt(b_.Int(8), 0, 0)));
    }
    // clang-format on
  }

  LLVMValueRef Truncate(LLVMValueRef value) {
    const auto is = [&](LLVMRealPredicate how, double limit) {
      return LLVMBuildFCmp(b_, how, value, LLVMConstReal(b_.Double(), limit), "");
    };
    LLVMValueRef fits = LLVMBuildAnd(b_, is(LLVMRealOGE, -0x1p63), is(LLVMRealOLT, 0x1p63), "");
    return LLVMBuildSelect(b_, fits, LLVMBuildFPToSI(b_, value, b_.Int(64), ""), b_.Word(INT64_MIN),
                           "");
  }

  // Runs body(owner, references, done) if the value has an owner.
  template <class Body>
  void IfOwned(Reg value, Body body) {
    static_assert(offsetof(Object, references) == 0);
    LLVMValueRef owner = Get(value, kOwner);
    LLVMBasicBlockRef done = b_.NewBlock();
    b_.BranchIf(LLVMBuildIsNull(b_, owner, ""), done, false);
    body(owner, b_.Load(b_.Int(64), owner), done);
    LLVMBuildBr(b_, done);
    b_.MoveTo(done);
  }

  void TranslateIsExclusive(const Instruction& in) {
    Set(in.dst, b_.Word(0));
    IfOwned(in.a, [&](LLVMValueRef, LLVMValueRef references, LLVMBasicBlockRef) {
      Set(in.dst, LLVMBuildICmp(b_, LLVMIntEQ, references, b_.Word(1), ""));
    });
  }

  void TranslateRetain(Reg value) {
    IfOwned(value, [&](LLVMValueRef owner, LLVMValueRef references, LLVMBasicBlockRef) {
      b_.Store(LLVMBuildAdd(b_, references, b_.Word(1), ""), owner);
    });
  }

  void TranslateRelease(Reg value) {
    IfOwned(value, [&](LLVMValueRef owner, LLVMValueRef references, LLVMBasicBlockRef done) {
      LLVMValueRef left = LLVMBuildSub(b_, references, b_.Word(1), "");
      b_.Store(left, owner);
      b_.BranchIf(b_.IsNonZero(left), done, false);
      b_.Call(b_.Void(), b_.Constant(unit_.support.free_object),
              {context_, b_.Cast(owner, b_.Pointer())});
    });
  }

  void StoreArguments(const Instruction& in, LLVMValueRef arguments) {
    uint64_t offset = 0;
    for (const Reg argument : function_.ArgumentsOf(in)) {
      StoreRegister(argument, arguments, std::exchange(offset, offset + sizeof(Value)));
    }
  }

  void ClearResult(const Instruction& in, LLVMValueRef result) {
    for (size_t part = 0; in.dst != Reg::kNone && part < PartsOf(in.dst); ++part) {
      b_.Store(b_.Word(0), result, part * sizeof(uint64_t));
    }
  }

  void BeginCall(const Instruction& in, LLVMValueRef arguments) {
    StoreArguments(in, arguments);
    if (in.site == ir::Site::kNone) return;
    b_.Store(LLVMConstInt(b_.Int(32), Index(in.site), 0), Get(kEnvironment),
             offsetof(Environment, site));
  }

  void EndCall(const Instruction& in, LLVMValueRef is_defined, LLVMValueRef result) {
    if (in.target != ir::Label::kNone) JumpIf(LLVMBuildIsNull(b_, is_defined, ""), in.target);
    if (in.dst != Reg::kNone) LoadRegister(in.dst, result, 0);
  }

  void TranslateCall(const Instruction& in) {
    const Routine& routine = unit_.module.routines[in.immediate].routine;
    const size_t kernels = routine.fast_path.steps.size();
    // A static could outlive the memory of a fast path, and runs only once anyway.
    if (kernels == 0 || kernels > unit_.kernels_left || id_ == ir::FunctionId::kStatics) {
      return CallRoutine(in, routine);
    }
    unit_.kernels_left -= kernels;
    LLVMBasicBlockRef given_up = b_.NewBlock();
    LLVMBasicBlockRef after = b_.NewBlock();
    CallKernels(in, routine, given_up);
    LLVMBuildBr(b_, after);
    b_.MoveTo(given_up);
    CallRoutine(in, routine);
    LLVMBuildBr(b_, after);
    b_.MoveTo(after);
  }

  // The locals of each fast path are its own, so that inlining turns them into registers.
  void CallKernels(const Instruction& in, const Routine& routine, LLVMBasicBlockRef given_up) {
    const FastPath& path = routine.fast_path;
    LLVMValueRef state = StateOf(in, routine);
    LLVMValueRef arguments = LocalValues(in.argument_count);
    LLVMValueRef result = LocalValues(1);
    LLVMValueRef cursor = b_.Local(b_.Int(64), sizeof(kernels::Cursor) / sizeof(uint64_t));
    LLVMValueRef memory = b_.Local(b_.Int(64), path.memory_size / sizeof(uint64_t) + 1);
    StoreArguments(in, arguments);
    ClearResult(in, result);

    LLVMBasicBlockRef done = b_.NewBlock();
    std::vector<LLVMBasicBlockRef> starts(path.steps.size());
    std::ranges::generate(starts, [&] { return b_.NewBlock(); });
    auto start = starts.begin();
    for (const auto& [kernel, constants, target] : path.steps) {
      LLVMBuildBr(b_, *start);
      b_.MoveTo(*start++);
      LLVMValueRef outcome =
          b_.Call(b_.Int(8), kernel,
                  {b_.Bytes(constants), context_, arguments, result, cursor, memory, state});
      const auto is = [&](kernels::Outcome value) {
        LLVMValueRef code = LLVMConstInt(b_.Int(8), static_cast<uint8_t>(value), 0);
        return LLVMBuildICmp(b_, LLVMIntEQ, outcome, code, "");
      };
      b_.BranchIf(is(kernels::Outcome::kGiveUp), given_up, true);
      b_.BranchIf(is(kernels::Outcome::kDone), done, false);
      if (target) b_.BranchIf(is(kernels::Outcome::kJump), starts[*target], false);
    }
    LLVMBuildBr(b_, done);
    b_.MoveTo(done);
    if (in.dst != Reg::kNone) LoadRegister(in.dst, result, 0);
  }

  LLVMValueRef StateOf(const Instruction& in, const Routine& routine) {
    if (!routine.make_state) return LLVMConstNull(b_.Pointer());
    return b_.Load(b_.Pointer(), FromEnvironment(offsetof(Environment, routine_states)),
                   in.immediate * sizeof(void*));
  }

  void CountCall(ir::Site site) {
    LLVMValueRef counts = FromEnvironment(offsetof(Environment, profile));
    const uint64_t offset = Index(site) * sizeof(uint64_t);
    b_.Store(LLVMBuildAdd(b_, b_.Load(b_.Int(64), counts, offset), b_.Word(1), ""), counts, offset);
  }

  void CallRoutine(const Instruction& in, const Routine& routine) {
    if (unit_.counts_calls && in.site != ir::Site::kNone) CountCall(in.site);
    LLVMValueRef state = StateOf(in, routine);
    BeginCall(in, routine_arguments_);
    ClearResult(in, routine_result_);
    LLVMValueRef is_defined = b_.Call(b_.Int(8), b_.Constant(routine.function),
                                      {state, context_, routine_arguments_, routine_result_});
    EndCall(in, is_defined, routine_result_);
  }

  // Each call has locals of its own, which vanish if the callee is inlined.
  void TranslateInvoke(const Instruction& in, LLVMValueRef callee, LLVMValueRef link) {
    LLVMValueRef arguments = LocalValues(in.argument_count);
    LLVMValueRef result = LocalValues(1);
    BeginCall(in, arguments);
    CheckStack();
    CheckInterrupt();
    LLVMValueRef depth = LLVMBuildAdd(b_, Get(kDepth), LLVMConstInt(b_.Int(32), 1, 0), "");
    EndCall(in,
            b_.Call(b_.Int(8), callee,
                    {Get(kEnvironment), b_.Cast(link, b_.Pointer()), arguments, result, depth}),
            result);
  }

  void CheckStack() {
    if (overflow_ == nullptr) {
      LLVMBasicBlockRef here = LLVMGetInsertBlock(b_);
      overflow_ = b_.NewBlock();
      b_.MoveTo(overflow_);
      b_.Call(b_.Void(), b_.Constant(unit_.support.throw_stack_overflow), {Get(kDepth)});
      LLVMBuildUnreachable(b_);
      b_.MoveTo(here);
      stack_marker_ = b_.Local(b_.Int(8));
    }
    LLVMValueRef limit = FromEnvironment(offsetof(Environment, stack_limit));
    LLVMValueRef most = LLVMConstInt(b_.Int(32), ir::kMaxCallDepth, 0);
    b_.BranchIf(LLVMBuildICmp(b_, LLVMIntULT, stack_marker_, limit, ""), overflow_, true);
    b_.BranchIf(LLVMBuildICmp(b_, LLVMIntEQ, Get(kDepth), most, ""), overflow_, true);
  }

  void CheckInterrupt() {
    if (interrupted_ == nullptr) {
      LLVMBasicBlockRef here = LLVMGetInsertBlock(b_);
      interrupted_ = b_.NewBlock();
      b_.MoveTo(interrupted_);
      b_.Call(b_.Void(), b_.Constant(unit_.support.throw_interrupted), {});
      LLVMBuildUnreachable(b_);
      b_.MoveTo(here);
    }
    LLVMValueRef flag =
        b_.Load(b_.Int(8), Get(kEnvironment), offsetof(Environment, is_interrupted));
    LLVMSetVolatile(flag, 1);
    b_.BranchIf(b_.IsNonZero(flag), interrupted_, true);
  }

  LLVMValueRef FunctionOf(Reg closure) {
    LLVMValueRef index = Get(closure);
    return b_.Load(b_.Pointer(),
                   LLVMBuildGEP2(b_, b_.Pointer(), unit_.function_table, &index, 1, ""));
  }

  Unit& unit_;
  const ir::FunctionId id_;
  const ir::Function& function_;
  LLVMValueRef target_;
  LlvmBuilder b_;

  std::vector<std::array<LLVMValueRef, 3>> locals_;
  std::vector<LLVMBasicBlockRef> blocks_;  // By offset, for the targets of jumps.
  LLVMValueRef context_ = nullptr;
  LLVMValueRef input_ = nullptr;
  LLVMValueRef cells_ = nullptr;
  LLVMValueRef routine_arguments_ = nullptr;
  LLVMValueRef routine_result_ = nullptr;
  LLVMValueRef stack_marker_ = nullptr;
  LLVMBasicBlockRef overflow_ = nullptr;
  LLVMBasicBlockRef interrupted_ = nullptr;
};

void AddAttribute(LLVMValueRef function, std::string_view name, uint64_t value = 0) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name.data(), name.size());
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(context, kind, value));
}

LLVMValueRef DeclareFunction(LLVMModuleRef target, const std::string& name, bool takes_cells) {
  LLVMContextRef context = LLVMGetModuleContext(target);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  std::array parameters = {pointer, pointer, pointer, pointer, LLVMInt32TypeInContext(context),
                           pointer};
  LLVMValueRef function =
      LLVMAddFunction(target, name.c_str(),
                      LLVMFunctionType(LLVMInt8TypeInContext(context), parameters.data(),
                                       parameters.size() - (takes_cells ? 0 : 1), /*IsVarArg=*/0));

  // FatalError unwinds through native frames.
  AddAttribute(function, "uwtable", /*synchronous*/ 1);
  return function;
}

LLVMValueRef DefineFunctionTable(LLVMModuleRef target, std::vector<LLVMValueRef>& functions) {
  LLVMTypeRef pointer = LLVMPointerTypeInContext(LLVMGetModuleContext(target), 0);
  LLVMValueRef table =
      LLVMAddGlobal(target, LLVMArrayType2(pointer, functions.size()), "functions");
  LLVMSetInitializer(table, LLVMConstArray2(pointer, functions.data(), functions.size()));
  LLVMSetGlobalConstant(table, 1);
  LLVMSetLinkage(table, LLVMPrivateLinkage);
  return table;
}

}  // namespace

std::string FunctionSymbol(size_t index) {
  if (index == Index(ir::FunctionId::kMain)) return kernels::kMainSymbol;
  return "function." + std::to_string(index);
}

std::vector<bool> FunctionsToCompile(const ir::Module& module, const Request& request) {
  std::vector<bool> is_compiled(module.functions.size());
  is_compiled[Index(ir::FunctionId::kStatics)] = request.with_statics;
  is_compiled[Index(ir::FunctionId::kMain)] = true;
  for (const ir::Function& function : module.functions) {
    for (const Instruction& in : function.code) {
      if (in.op == Op::kInvoke || in.op == Op::kClosure) is_compiled[in.immediate] = true;
    }
  }
  return is_compiled;
}

void Translate(const ir::Module& module, const Support& support, const Request& request,
               LLVMModuleRef target) {
  Unit unit{module, support, target};
  unit.counts_calls = request.counts_calls;
  if (CanOptimize(module, request)) unit.kernels_left = kMostInlinedKernels;
  const std::vector<bool> is_compiled = FunctionsToCompile(module, request);
  LLVMValueRef null = LLVMConstNull(LLVMPointerTypeInContext(LLVMGetModuleContext(target), 0));
  for (size_t i = 0; i < module.functions.size(); ++i) {
    unit.functions.push_back(is_compiled[i] ? DeclareFunction(target, FunctionSymbol(i), false)
                                            : null);
  }
  // Main is never a closure, and must have no use but the record loop's call.
  std::vector<LLVMValueRef> closures = unit.functions;
  AddAttribute(std::exchange(closures[Index(ir::FunctionId::kMain)], null), "alwaysinline");
  unit.function_table = DefineFunctionTable(target, closures);

  if (request.loop) {
    FunctionTranslator(unit, request.loop->function, DeclareFunction(target, kResumeSymbol, true))
        .Translate(request.loop->head);
  }
  for (uint32_t i = 0; i < module.functions.size(); ++i) {
    if (is_compiled[i]) FunctionTranslator(unit, ir::FunctionId{i}, unit.functions[i]).Translate();
  }
}

}  // namespace szl::jit
