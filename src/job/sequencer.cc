#include "job/sequencer.h"

#include <iterator>
#include <utility>

namespace szl {

bool Sequencer::PlayPart(BlockId block, Transcript& transcript) {
  std::unique_lock lock(mutex_);
  return PlayInTurn(lock, block, transcript);
}

bool Sequencer::FinishBlock(BlockId block, BlockId successor, Transcript& transcript) {
  std::unique_lock lock(mutex_);
  if (block != turn_ && Hold(block, successor, transcript)) return !stopped_;
  if (!PlayInTurn(lock, block, transcript)) return false;
  turn_ = successor;
  while (auto node = held_.extract(turn_)) {
    Held& next = node.mapped();
    held_bytes_ -= Cost(next.transcript);
    if (!PlayInTurn(lock, turn_, next.transcript)) return false;
    turn_ = next.successor;
  }
  turn_changed_.notify_all();
  return true;
}

size_t Sequencer::Cost(const Transcript& transcript) {
  return sizeof(Held) + transcript.footprint();
}

bool Sequencer::Hold(BlockId block, BlockId successor, Transcript& transcript) {
  // Most jobs print nothing, and may then run any distance ahead in constant space.
  const auto later = held_.lower_bound(block);
  if (transcript.empty() && later != held_.begin()) {
    if (Held& earlier = std::prev(later)->second; earlier.successor == block) {
      earlier.successor = successor;
      return true;
    }
  }
  if (held_bytes_ + Cost(transcript) > max_held_bytes_) return false;
  held_bytes_ += Cost(transcript);
  held_.emplace_hint(later, block, Held{transcript, successor});
  transcript.Clear();
  return true;
}

bool Sequencer::PlayInTurn(std::unique_lock<std::mutex>& lock, BlockId block,
                           Transcript& transcript) {
  turn_changed_.wait(lock, [&] { return stopped_ || turn_ == block; });
  if (!stopped_ && !transcript.empty()) {
    lock.unlock();  // Having the turn keeps other players out.
    const bool goes_on = play_(transcript);
    lock.lock();
    stopped_ = !goes_on;
    if (stopped_) turn_changed_.notify_all();
  }
  transcript.Clear();
  return !stopped_;
}

}  // namespace szl
