"""Has MIOpen choose, compile and submit a convolution. It runs in the image, and needs no header."""

from ctypes import CDLL, byref, c_float, c_int, c_size_t, c_void_p, create_string_buffer

hip, miopen = CDLL("libamdhip64.so.7"), CDLL("libMIOpen.so.1")
FLOAT = 1


def call(function, *arguments):
    status = function(*arguments)
    assert status == 0, f"{function.__name__} returned {status}"


def made(function, *arguments):
    result = c_void_p()
    call(function, byref(result), *arguments)
    return result


def tensor(*shape):
    descriptor = made(miopen.miopenCreateTensorDescriptor)
    call(miopen.miopenSet4dTensorDescriptor, descriptor, FLOAT, *shape)
    return descriptor, made(hip.hipMalloc, c_size_t(1 << 20))


handle, convolution = made(miopen.miopenCreate), made(miopen.miopenCreateConvolutionDescriptor)
call(miopen.miopenInitConvolutionDescriptor, convolution, 0, 1, 1, 1, 1, 1, 1)
image, weights, output = tensor(1, 4, 16, 16), tensor(8, 4, 3, 3), tensor(1, 8, 16, 16)
workspace = made(hip.hipMalloc, c_size_t(1 << 24)), c_size_t(1 << 24)
found, best = c_int(), create_string_buffer(64)
problem = [*image, *weights, convolution]
call(miopen.miopenFindConvolutionForwardAlgorithm, handle, *problem, *output, 1, byref(found), best, *workspace, 0)
one, zero = byref(c_float(1)), byref(c_float(0))
call(miopen.miopenConvolutionForward, handle, one, *problem, c_int.from_buffer(best), zero, *output, *workspace)
call(hip.hipDeviceSynchronize)
