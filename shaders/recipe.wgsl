// Reads a recipe row. The layout, and the RECIPE_ and STEP_ constants, come from src/recipe/layout.ts.
@group(0) @binding(0) var<storage, read> recipes: array<u32>;

fn recipeWord(row: u32, word: u32) -> u32 {
  return recipes[row * frame.recipeStride + word];
}

fn recipeFloat(row: u32, word: u32) -> f32 {
  return bitcast<f32>(recipeWord(row, word));
}
