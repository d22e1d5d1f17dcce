#pragma once

#include <complex>
#include <span>

#include "call.hpp"

// Arrays that cross between the library and NumPy without a copy.
namespace skerry::python {

/// Becomes a NumPy array that keeps the owner alive. Making one needs no GIL.
struct Array {
  template <class T>
  Array(std::shared_ptr<void> owner, std::span<const T> items)
      : owner(std::move(owner)), data(items.data()), size(items.size()), type(nb::dtype<T>()) {}

  /// Takes over a vector, a Buffer or a VertexValues.
  template <class Items>
  static Array of(Items items) {
    const std::shared_ptr<Items> owner = shared(std::move(items));
    return {owner, std::span<const typename Items::value_type>(owner->begin(), owner->end())};
  }

  std::shared_ptr<void> owner;
  const void* data;
  std::size_t size;
  nb::dlpack::dtype type;
};

/// Fewer items than this take less time than waking a thread.
inline constexpr std::size_t worth_threads = 1 << 16;

using Input = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using Output = nb::ndarray<nb::c_contig, nb::device::cpu>;

template <class T, class Given>
bool holds(const Given& array) {
  return array.dtype() == nb::dtype<std::remove_const_t<T>>();
}

template <class T, class Given>
std::span<T> items_of(const Given& array) {
  require(holds<T>(array), "an array is of the wrong type");
  return {static_cast<T*>(array.data()), array.size()};
}

}  // namespace skerry::python

template <>
struct nanobind::detail::type_caster<skerry::python::Array> {
  using Value = skerry::python::Array;
  static constexpr auto Name = const_name("numpy.ndarray");  // NOLINT(*-identifier-naming)

  static handle from_cpp(const Value& array, rv_policy, cleanup_list* cleanup) noexcept try {
    using Owner = std::shared_ptr<void>;
    const capsule owner(new Owner(array.owner),
                        [](void* held) noexcept { delete static_cast<Owner*>(held); });
    static double nothing = 0;  // NumPy takes a null pointer for a wish to allocate.
    void* data = array.size == 0 ? &nothing : const_cast<void*>(array.data);
    const ndarray<numpy> view(data, 1, &array.size, owner, nullptr, array.type);
    return make_caster<ndarray<numpy>>::from_cpp(view, rv_policy::reference, cleanup);
  } catch (...) {
    return PyErr_NoMemory();
  }
};
