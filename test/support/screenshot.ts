import { commands } from 'vitest/browser';

/** Writes a canvas or ImageData to .cache/screenshots/NAME.png, for a person to look at. */
export async function saveScreenshot(name, image) {
  const canvas = document.createElement('canvas');
  canvas.width = image.width;
  canvas.height = image.height;
  const context = canvas.getContext('2d');
  if (image instanceof ImageData) context.putImageData(image, 0, 0);
  else context.drawImage(image, 0, 0);
  await commands.writeFile(`.cache/screenshots/${name}.png`, canvas.toDataURL().split(',')[1], 'base64');
}
