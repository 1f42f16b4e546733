"""Error against rotation, scale and occlusion of the test images."""


use rule stage as distort with:
    output:
        result("distort", "errors.json"),


use rule stage as robustness with:
    output:
        result("robustness", "figures.h5"),
