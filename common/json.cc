#include "common/json.h"

#include <absl/strings/ascii.h>
#include <glog/logging.h>
#include <google/protobuf/descriptor.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

namespace millrace {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Json = nlohmann::ordered_json;
using Proto = google::protobuf::Message;

Json Object(const Proto& message);

template <class T>
Json Integer(T value) {
  constexpr int64_t kExact = int64_t{1} << 53;
  if (std::cmp_less(value, -kExact) || std::cmp_greater(value, kExact))
    return std::to_string(value);
  return value;
}

// The element at `index` of a repeated field, or the value of any other.
Json Value(const Proto& message, const Field* field, int index = 0) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
#define GET(Type)                                                             \
  (field->is_repeated() ? reflection.GetRepeated##Type(message, field, index) \
                        : reflection.Get##Type(message, field))
  switch (field->cpp_type()) {
    case Field::CPPTYPE_BOOL:
      return GET(Bool);
    case Field::CPPTYPE_INT32:
      return GET(Int32);
    case Field::CPPTYPE_UINT32:
      return GET(UInt32);
    case Field::CPPTYPE_INT64:
      return Integer(GET(Int64));
    case Field::CPPTYPE_UINT64:
      return Integer(GET(UInt64));
    case Field::CPPTYPE_FLOAT:
      return std::round(double{GET(Float)} * 1e6) / 1e6;
    case Field::CPPTYPE_DOUBLE:
      return GET(Double);
    case Field::CPPTYPE_ENUM:
      return absl::AsciiStrToLower(GET(Enum)->name());
    case Field::CPPTYPE_STRING:
      return GET(String);
    case Field::CPPTYPE_MESSAGE:
      return Object(GET(Message));
  }
#undef GET
  return nullptr;
}

Json Member(const Proto& message, const Field* field) {
  if (!field->is_repeated()) return Value(message, field);
  Json elements = Json::array();
  const int size = message.GetReflection()->FieldSize(message, field);
  for (int index = 0; index < size; ++index) elements.push_back(Value(message, field, index));
  if (!field->is_map()) return elements;

  std::map<std::string, Json> sorted;
  for (const Json& entry : elements) {
    const Json& key = entry["key"];
    sorted[key.is_string() ? key.get<std::string>() : key.dump()] = entry["value"];
  }
  return sorted;
}

Json Object(const Proto& message) {
  Json object = Json::object();
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  for (int index = 0; index < type.field_count(); ++index) {
    const Field* field = type.field(index);
    if (type.map_key() != nullptr || !field->has_presence() ||
        message.GetReflection()->HasField(message, field)) {
      object[field->name()] = Member(message, field);
    }
  }
  return object;
}

std::string Print(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace

std::string ToJson(const Proto& message, int indent) { return Print(Object(message), indent); }

std::string FieldToJson(const Proto& message, const std::string& field, int indent) {
  return Print(Member(message, CHECK_NOTNULL(message.GetDescriptor()->FindFieldByName(field))),
               indent);
}

}  // namespace millrace
