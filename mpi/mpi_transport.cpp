#include <mpi.h>

#include <list>
#include <set>
#include <stdexcept>

#include "core/cluster/transport.hpp"

namespace throng {
namespace {

/// MPI counts in an int, so letters are counted in blocks: up to 512 GiB.
constexpr std::size_t block_bytes = 256;

struct Transfer {
  Letter letter;
  MPI_Request request = MPI_REQUEST_NULL;
  bool failed = false;

  [[nodiscard]] int blocks() const { return static_cast<int>(letter.bytes.size() / block_bytes); }
  [[nodiscard]] bool ended() {
    int whole = 0;
    failed = failed || MPI_Test(&request, &whole, MPI_STATUS_IGNORE) != MPI_SUCCESS;
    return failed || whole != 0;
  }
};

/// A letter that fails is dropped. Its rank then falls silent, which the caller notices.
class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) {
      throw std::runtime_error("this MPI cannot be called from a second thread");
    }
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    MPI_Type_contiguous(block_bytes, MPI_BYTE, &block_);
    MPI_Type_commit(&block_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }

  void send(Letter letter) override {
    letter.bytes.resize((letter.bytes.size() + block_bytes - 1) / block_bytes * block_bytes);
    Transfer& sent = outgoing_.emplace_back(Transfer{std::move(letter)});
    sent.failed = MPI_Isend(sent.letter.bytes.data(), sent.blocks(), block_, sent.letter.rank,
                            sent.letter.channel, MPI_COMM_WORLD, &sent.request) != MPI_SUCCESS;
  }

  [[nodiscard]] std::optional<Letter> receive() override {
    outgoing_.remove_if([](Transfer& sent) { return sent.ended(); });
    while (begin_receiving()) {
    }
    std::set<std::pair<int, int>> held_up;
    for (auto at = incoming_.begin(); at != incoming_.end(); ++at) {
      const std::pair route(at->letter.rank, at->letter.channel);
      if (held_up.contains(route) || !at->ended()) {
        held_up.insert(route);
        continue;
      }
      std::optional<Letter> letter;
      if (!at->failed) letter = std::move(at->letter);
      incoming_.erase(at);
      return letter;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool in_transit() const override {
    return !outgoing_.empty() || !incoming_.empty();
  }

  void finish() override {
    MPI_Type_free(&block_);
    MPI_Finalize();
  }

 private:
  bool begin_receiving() {
    int found = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status{};
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &message, &status);
    if (found == 0) return false;
    int blocks = 0;
    MPI_Get_count(&status, block_, &blocks);
    Transfer& coming = incoming_.emplace_back(Transfer{{status.MPI_SOURCE, status.MPI_TAG}});
    coming.letter.bytes.resize(static_cast<std::size_t>(blocks) * block_bytes);
    coming.failed = MPI_Imrecv(coming.letter.bytes.data(), blocks, block_, &message,
                               &coming.request) != MPI_SUCCESS;
    return true;
  }

  int rank_ = 0;
  int ranks_ = 1;
  MPI_Datatype block_ = MPI_DATATYPE_NULL;
  std::list<Transfer> outgoing_;
  std::list<Transfer> incoming_;
};

}  // namespace
}  // namespace throng

extern "C" throng::Transport* throng_join_mpi() { return new throng::MpiTransport; }
