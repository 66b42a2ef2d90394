// Messages as JSON, for scripts and for the status page.
#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace millrace {

// Unlike Protobuf's own mapping, it is what a person with jq would expect:
// - Fields keep their names, and appear even when zero. Unset messages and optionals are left out.
// - `bytes` are text, with U+FFFD for what is not UTF-8. Enums are their names in lower case.
// - Integers are numbers, unless a double could not hold them; then they are strings.
// The result is ASCII, so it is safe on a terminal. An `indent` of -1 gives one line.
std::string ToJson(const google::protobuf::Message& message, int indent = -1);

// Only the value of one field, such as the array of a repeated one.
std::string FieldToJson(const google::protobuf::Message& message, const std::string& field,
                        int indent = -1);

}  // namespace millrace
