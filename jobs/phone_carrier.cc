// A key's values are combined in input order, so a Combine that does nothing keeps the first.
#include <mr/job.h>
#include <mr/table.h>

struct PhoneCarrier {
  // prefix, number, province, city, carrier, postcode, areacode, regioncode
  using Input = mr::Table<int64_t, int64_t, mr::Skip, mr::Skip, std::string_view, mr::Skip,
                          mr::Skip, mr::Skip>;
  using Key = int64_t;
  using Value = std::string;

  void Map(int64_t prefix, int64_t /*number*/, std::string_view carrier,
           mr::Emitter<PhoneCarrier>& out) {
    out.Emit(prefix, Value(carrier));
  }

  static void Combine(Value& /*first*/, const Value& /*later*/) {}
};

MR_JOB(PhoneCarrier, "phone-carrier", "Names the carrier of each phone number prefix.");
