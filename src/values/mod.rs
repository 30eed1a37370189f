//! Values that are filled in later: placeholders and ciphertexts.
