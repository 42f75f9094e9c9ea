// The orders-reshape job by hand on simdjson's On-Demand API, driven as protocol.rs describes.
//
//     simdjson INPUT OUTPUT lookup|dispatch
//
// `lookup` asks for members by name, in the order in which they usually come; `dispatch` walks each
// object once and tests every key, which suits keys in any order. The suite counts the faster. Both copy
// values as raw text, and neither validates what it skips.

#include <simdjson.h>

#include <chrono>
#include <cstring>
#include <fstream>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace {

using simdjson::ondemand::document;
using simdjson::ondemand::field;
using simdjson::ondemand::object;
using std::string_view;

// Writes without bounds checks into a buffer that the caller has made large enough.
struct Writer {
  char *end;

  template <size_t Size> Writer &operator<<(const char (&literal)[Size]) {
    std::memcpy(end, literal, Size - 1);
    end += Size - 1;
    return *this;
  }

  Writer &operator<<(string_view text) {
    std::memcpy(end, text.data(), text.size());
    end += text.size();
    return *this;
  }
};

struct Line {
  string_view sku, quantity, price;
};

struct Order {
  string_view id, created, email, city, country, total;
  std::vector<Line> lines;
};

void lookup(document &record, Order &order) {
  object root = record.get_object();
  order.id = root["orderId"].raw_json_token();
  order.created = root["createdAt"].raw_json_token();
  object customer = root["customer"];
  order.email = customer["email"].raw_json_token();
  object address = customer["address"];
  order.city = address["city"].raw_json_token();
  order.country = address["country"].raw_json_token();
  for (object item : root["items"]) {
    Line &line = order.lines.emplace_back();
    line.sku = item["sku"].raw_json_token();
    line.quantity = item["quantity"].raw_json_token();
    line.price = item["unitPrice"].raw_json_token();
  }
  order.total = root["payment"]["total"].raw_json_token();
}

// A comparison of constant length, which the padding after the input makes safe.
template <size_t Size> bool named(field &member, const char (&key)[Size]) {
  const char *raw = member.key().raw();
  return std::memcmp(raw, key, Size - 1) == 0 && raw[Size - 1] == '"';
}

void dispatch_customer(object customer, Order &order) {
  for (field member : customer) {
    if (named(member, "email")) {
      order.email = member.value().raw_json_token();
    } else if (named(member, "address")) {
      for (field part : member.value().get_object()) {
        if (named(part, "city")) {
          order.city = part.value().raw_json_token();
        } else if (named(part, "country")) {
          order.country = part.value().raw_json_token();
        }
      }
    }
  }
}

void dispatch_item(object item, Line &line) {
  for (field member : item) {
    if (named(member, "sku")) {
      line.sku = member.value().raw_json_token();
    } else if (named(member, "quantity")) {
      line.quantity = member.value().raw_json_token();
    } else if (named(member, "unitPrice")) {
      line.price = member.value().raw_json_token();
    }
  }
}

void dispatch(document &record, Order &order) {
  for (field member : record.get_object()) {
    if (named(member, "orderId")) {
      order.id = member.value().raw_json_token();
    } else if (named(member, "createdAt")) {
      order.created = member.value().raw_json_token();
    } else if (named(member, "customer")) {
      dispatch_customer(member.value(), order);
    } else if (named(member, "items")) {
      for (object item : member.value().get_array()) {
        dispatch_item(item, order.lines.emplace_back());
      }
    } else if (named(member, "payment")) {
      order.total = member.value().find_field("total").raw_json_token();
    }
  }
}

void write(const Order &order, Writer &out) {
  out << "{\"id\":" << order.id << ",\"created\":" << order.created << ",\"buyer\":{\"email\":" << order.email
      << ",\"city\":" << order.city << ",\"country\":" << order.country << "},\"lines\":[";
  for (const Line &line : order.lines) {
    out << "{\"sku\":" << line.sku << ",\"qty\":" << line.quantity << ",\"price\":" << line.price << "},";
  }
  out.end -= !order.lines.empty();
  out << "],\"total\":" << order.total << "}\n";
}

template <auto read> void serve(const char *input, const char *output) {
  const simdjson::padded_string file = simdjson::padded_string::load(input);
  const string_view text = file;
  std::vector<string_view> records;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find("\n{", start), text.size() - 1);
    records.push_back(text.substr(start, end - start));
    start = end + 1;
  }

  simdjson::ondemand::parser parser;
  Order order;
  // This job's output is always shorter than its input.
  std::vector<char> buffer(text.size());
  const auto pass = [&] {
    Writer out{buffer.data()};
    for (const string_view record : records) {
      document parsed = parser.iterate(record, record.size() + simdjson::SIMDJSON_PADDING);
      order.lines.clear();
      read(parsed, order);
      write(order, out);
    }
    return out.end - buffer.data();
  };
  std::ofstream(output, std::ios::binary).write(buffer.data(), pass());
  std::cout << "ready" << std::endl;

  using Clock = std::chrono::steady_clock;
  for (double wanted; std::cin >> wanted;) {
    const auto began = Clock::now();
    double elapsed = 0;
    int passes = 0;
    do {
      pass();
      passes++;
      elapsed = std::chrono::duration<double>(Clock::now() - began).count();
    } while (elapsed < wanted);
    std::cout << elapsed / passes << std::endl;
  }
}

} // namespace

int main(int count, char **arguments) {
  const string_view style = count == 4 ? arguments[3] : "";
  if (style == "lookup") {
    serve<lookup>(arguments[1], arguments[2]);
  } else if (style == "dispatch") {
    serve<dispatch>(arguments[1], arguments[2]);
  } else {
    std::cerr << "usage: simdjson INPUT OUTPUT lookup|dispatch\n";
    return 2;
  }
}
