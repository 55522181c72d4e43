/** An arm that turns a quarter about Z in one second. */
export const ARM = `HIERARCHY
ROOT shoulder
{
  OFFSET 0 0 0
  CHANNELS 3 Zrotation Xrotation Yrotation
  JOINT hand
  {
    OFFSET 1 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0.1 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 1
0 0 0 0 0 0
90 0 0 0 0 0
`;
