from shapekit_height import HeightDescriptor

from shapekit.testing import check_descriptor


def test_conforms():
    check_descriptor(HeightDescriptor)
