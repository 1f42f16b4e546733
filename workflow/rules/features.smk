"""From images, or ready vectors, to features files."""


use rule stage as sample with:
    output:
        result("sample", "descriptors.h5"),


use rule stage as vocabulary with:
    output:
        result("vocabulary", "encoder.h5"),


use rule stage as pixels with:
    output:
        result("pixels", "encoder.h5"),


use rule stage as network with:
    output:
        result("network", "encoder.h5"),


use rule stage as encode with:
    output:
        result("encode", "features.h5"),


use rule stage as vectors with:
    output:
        result("vectors", "features.h5"),


use rule stage as gather with:
    output:
        result("gather", "features.h5"),
