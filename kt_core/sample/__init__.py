"""The sample course: two invented classes and a simulated term of fractions."""
