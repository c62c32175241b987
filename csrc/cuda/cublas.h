// The one function of cuBLAS that we call. A CUDA torch brings the library, but a toolkit may lack its headers.
#pragma once

namespace octis_atm::cuda::cublas {

enum Operation : int { kAsItIs = 0, kTransposed = 1 };
enum Type : int { kFloat32 = 0 };
// "Pedantic" float32, since the plain kind follows the handle's mode, which torch sets for the whole process.
enum Compute : int { kInFloat32 = 69, kInTf32 = 77 };
enum Algorithm : int { kDefault = -1 };

// c (m, n) = alpha a (m, k) b (k, n) + beta c, all column-major. Returns 0 for success.
extern "C" int cublasGemmEx(void* handle, Operation a_operation, Operation b_operation, int m, int n, int k,
                            const void* alpha, const void* a, Type a_type, int a_stride, const void* b, Type b_type,
                            int b_stride, const void* beta, void* c, Type c_type, int c_stride, Compute compute,
                            Algorithm algorithm);

}  // namespace octis_atm::cuda::cublas
