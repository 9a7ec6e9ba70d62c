table:
  first:
  - 27.370 5.440 6.843 4 4 2 0 merkez 0
  - 21.310 1.930 3.552 6 5 3 0 kuzey 0
  - 15.430 5.330 7.715 2 3 3 0 guney 0
  rows: 1260
  sha256: 2b7e55ba5ae54a57d180c86dfd908ae053ac6f9fd04e7baa8589b0dacaf3f135
test:
  first:
  - 19.720 4.510 3.944 5 3 3 0 kuzey 0
  - 16.070 9.260 5.357 3 2 3 0 dogu 0
  - 20.060 8.840 6.687 3 4 3 0 guney 0
  rows: 252
  sha256: 21c436168cbd2908098a32749ce0dcc86f972c6a3f606ff5bdcc68b480e617dd
train:
  first:
  - 17.280 2.830 4.320 4 3 3 0 kuzey 0
  - 17.040 28.520 8.520 2 5 3 1 kuzey 1
  - 14.150 5.520 3.538 4 4 3 0 bati 0
  rows: 756
  sha256: 4fe8a1a3cb07c6169ed001af80a90b23fcd4d48fa8a59b68786f50fef49380cc
validation:
  first:
  - 19.050 7.140 4.763 4 4 3 0 guney 0
  - 23.730 15.810 5.933 4 3 2 0 merkez 0
  - 11.830 9.310 2.958 4 4 2 0 guney 0
  rows: 252
  sha256: 72bd8c8dee493c6d9dc72cc0e660eac8bed7eab4570fb680064c07eda9c1bdd1
