// Notes what OpenCL is asked to do, in the folder KERNEL_RECORDS: each program that builds as a
// file whose first line has its options, and each kernel that is launched as an empty file of its
// name.

#include <CL/cl.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include "next.hpp"

namespace {

std::filesystem::path record(const std::string& name) {
  return std::filesystem::path(std::getenv("KERNEL_RECORDS")) / name;
}

template <class Query, class Object>
std::string text_of(Query query, Object object, cl_uint what) {
  size_t length = 0;
  query(object, what, 0, nullptr, &length);
  std::string text(length, '\0');
  query(object, what, length, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* options, void (*notify)(cl_program, void*),
                                 void* data) {
  const std::string text =
      "// " + std::string(options) + "\n" + text_of(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  const cl_int status = skerry::test::next(clBuildProgram, "clBuildProgram")(
      program, count, devices, options, notify, data);
  if (status == CL_SUCCESS)
    std::ofstream(record(std::to_string(std::hash<std::string>()(text)) + ".cl")) << text;
  return status;
}

extern "C" cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                         const size_t* offset, const size_t* items,
                                         const size_t* group, cl_uint count, const cl_event* events,
                                         cl_event* event) {
  static std::set<std::string> launched;
  const auto [name, is_new] =
      launched.insert(text_of(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
  if (is_new) std::ofstream(record(*name + ".launched")).flush();
  return skerry::test::next(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel")(
      queue, kernel, rank, offset, items, group, count, events, event);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
