// A custom emitter: runs a program once, and prints the calls that each emit makes.
//
//   trace_emits PROGRAM-TEXT

#include <array>
#include <iostream>
#include <memory>

#include "sawzall/process.h"

namespace {

class Tracer final : public sawzall::Emitter {
 public:
  void Begin(Group group, size_t length) override {
    constexpr std::array kNames = {"emit", "index", "element", "weight", "array", "map", "tuple"};
    std::cout << kNames[static_cast<size_t>(group)] << '/' << length << "( ";
  }
  void End(Group group, size_t /*length*/) override {
    std::cout << (group == Group::kEmit ? ")\n" : ") ");
  }

  void PutBool(bool value) override { std::cout << (value ? "true " : "false "); }
  void PutInt(int64_t value) override { std::cout << value << ' '; }
  void PutUint(uint64_t value) override { std::cout << value << "U "; }
  void PutFloat(double value) override { std::cout << value << ' '; }
  void PutTime(uint64_t microseconds) override { std::cout << microseconds << "T "; }
  void PutFingerprint(uint64_t value) override { std::cout << value << "P "; }
  void PutString(std::string_view text) override { std::cout << '"' << text << "\" "; }
  void PutBytes(std::string_view bytes) override { std::cout << "B\"" << bytes << "\" "; }
};

class TracerFactory final : public sawzall::EmitterFactory {
 public:
  sawzall::Result<std::shared_ptr<sawzall::Emitter>> NewEmitter(
      const sawzall::TableInfo& table) override {
    return table.is_predeclared ? nullptr : std::make_shared<Tracer>();
  }
};

}  // namespace

int main(int argc, char** argv) {
  TracerFactory factory;
  sawzall::Process process(sawzall::Executable::FromString(argc > 1 ? argv[1] : ""), factory);
  sawzall::Status status = process.Initialize();
  if (status.ok()) status = process.Run("");
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
