#include "core/child/messages.hpp"

#include "core/device/device_archive.hpp"
#include "core/model/host_part.hpp"

namespace cereal {

void save(BinaryOutputArchive& archive, const std::shared_ptr<const throng::HostPart>& host) {
  archive(host ? host->file() : std::filesystem::path());
}
void load(BinaryInputArchive& archive, std::shared_ptr<const throng::HostPart>& host) {
  std::filesystem::path file;
  archive(file);
  host = file.empty() ? nullptr : std::make_shared<throng::HostPart>(file);
}

}  // namespace cereal

namespace throng {
namespace {

template <class Message>
Message read_message(std::istream& stream) {
  Message message;
  InputArchive{stream}(message);
  return message;
}

}  // namespace

void write_message(std::ostream& stream, const Request& request) {
  OutputArchive{stream}(request);
  stream.flush();
}

void write_message(std::ostream& stream, const Reply& reply) {
  OutputArchive{stream}(reply);
  stream.flush();
}

Request read_request(std::istream& stream) { return read_message<Request>(stream); }

Reply read_reply(std::istream& stream) { return read_message<Reply>(stream); }

}  // namespace throng
