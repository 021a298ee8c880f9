// The amplitude spectrum of evenly spaced values.

const MAX_POINTS = 1 << 16;

/** In place, for a length that is a power of two.
 * @param {Float64Array} re @param {Float64Array} im */
function fourier(re, im) {
  const count = re.length;
  for (let i = 1, j = 0; i < count; i++) {
    let bit = count >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) [re[i], re[j], im[i], im[j]] = [re[j], re[i], im[j], im[i]];
  }
  for (let half = 1; half < count; half *= 2) {
    for (let k = 0; k < half; k++) {
      const cos = Math.cos(Math.PI * k / half), sin = -Math.sin(Math.PI * k / half);
      for (let i = k, j = k + half; j < count; i += 2 * half, j += 2 * half) {
        const real = re[j] * cos - im[j] * sin, imaginary = re[j] * sin + im[j] * cos;
        re[j] = re[i] - real;
        im[j] = im[i] - imaginary;
        re[i] += real;
        im[i] += imaginary;
      }
    }
  }
}

/**
 * Of the latest values, less their mean and through a Hann window. A sine reads as its amplitude.
 * Entry k is at k / (2 · length) of the sampling rate.
 * @param {Float64Array} all
 */
export function amplitudes(all) {
  const values = all.subarray(-MAX_POINTS), count = values.length;
  const size = 2 ** Math.ceil(Math.log2(Math.max(count, 2)));
  const re = new Float64Array(size), im = new Float64Array(size);
  const mean = values.reduce((sum, value) => sum + value, 0) / count;
  values.forEach((value, i) => re[i] = (value - mean) * Math.sin(Math.PI * i / count) ** 2);
  fourier(re, im);
  return re.subarray(0, size / 2).map((real, k) => 4 * Math.hypot(real, im[k]) / count);
}
