// The names and hierarchies that rigging tools give a humanoid, for humanoid-rig.ts.
//
// A chain reads `parent > name=place > name=place`, and `$` stands for the side. A place is
//   Bone       that humanoid bone
//   Bone+0.5   a helper that moves with the bone, that far towards its end
//   !Bone      a control that stays where the bone rests

const FINGERS = ['Thumb', 'Index', 'Middle', 'Ring', 'Little'];

/** `name(word, n, finger)` names joint n of a finger: 1 to 3, or 0 in the palm and 4 at the tip. */
function fingers(hand, words, name, { palm = false, tip = false } = {}) {
  return words.split(' ').map((word, f) => {
    const parts = f === 0 ? ['Metacarpal', 'Proximal', 'Distal'] : ['Proximal', 'Intermediate', 'Distal'];
    const joints = parts.map((part, i) => `${name(word, i + 1, f)}=${FINGERS[f]}${part}`);
    if (palm && f > 0) joints.unshift(`${name(word, 0, f)}=${FINGERS[f]}Palm`);
    if (tip) joints.push(`${name(word, 4, f)}=${FINGERS[f]}Distal+1`);
    return [hand, ...joints].join(' > ');
  });
}

const hik = (p, spine) => [
  `${p}Hips > ${p}$UpLeg=UpperLeg > ${p}$Leg=LowerLeg > ${p}$Foot=Foot > ${p}$ToeBase=Toes > ${p}$Toe_End=Toes+1`,
  `${p}${spine} > ${p}$Shoulder=Shoulder > ${p}$Arm=UpperArm > ${p}$ForeArm=LowerArm > ${p}$Hand=Hand`,
];

const rigifyLimbs = (hips, chest, shoulder) => [
  `${hips} > DEF-pelvis.$=Hips+0.4`,
  `${chest} > DEF-breast.$=UpperChest+0.1`,
  `${chest} > DEF-shoulder.$=Shoulder`,
  `${hips} > DEF-thigh.$=UpperLeg > DEF-thigh.$.001=UpperLeg+0.5 > DEF-shin.$=LowerLeg > DEF-shin.$.001=LowerLeg+0.5 > DEF-foot.$=Foot > DEF-toe.$=Toes`,
  `${shoulder} > DEF-upper_arm.$=UpperArm > DEF-upper_arm.$.001=UpperArm+0.5 > DEF-forearm.$=LowerArm > DEF-forearm.$.001=LowerArm+0.5 > DEF-hand.$=Hand`,
  ...fingers(
    'DEF-hand.$',
    'thumb f_index f_middle f_ring f_pinky',
    (w, n, f) => (n ? `DEF-${w}.0${n}.$` : `DEF-palm.0${f}.$`),
    { palm: true },
  ),
];
const RIGIFY_SPINE =
  '> root=Root > DEF-spine=Hips > DEF-spine.001=Spine > DEF-spine.002=Chest > DEF-spine.003=UpperChest > DEF-spine.004=Neck > DEF-spine.005=Neck+0.5 > DEF-spine.006=Head';

/** `namesOnly` marks hierarchies that are too loose to be read without their names. */
export const RIG_SCHEMES = {
  mixamo: {
    sides: ['Left', 'Right'],
    chains: [
      '> mixamorig:Hips=Hips > mixamorig:Spine=Spine > mixamorig:Spine1=Chest > mixamorig:Spine2=UpperChest > mixamorig:Neck=Neck > mixamorig:Head=Head > mixamorig:HeadTop_End=Head+1',
      'mixamorig:Head > mixamorig:$Eye=Eye',
      ...hik('mixamorig:', 'Spine2'),
      ...fingers('mixamorig:$Hand', 'Thumb Index Middle Ring Pinky', (w, n) => `mixamorig:$Hand${w}${n}`, {
        tip: true,
      }),
    ],
  },
  motionBuilder: {
    sides: ['Left', 'Right'],
    chains: [
      '> Armand_Reference=Root > Armand_Hips=Hips > Armand_Spine=Spine > Armand_Spine1=Chest > Armand_Neck=Neck > Armand_Head=Head',
      'Armand_Hips > Armand_$UpLeg=UpperLeg > Armand_$UpLegRoll=UpperLeg+0.5 > Armand_$Leg=LowerLeg > Armand_$LegRoll=LowerLeg+0.5 > Armand_$Foot=Foot > Armand_$ToeBase=Toes',
      'Armand_Spine1 > Armand_$Shoulder=Shoulder > Armand_$Arm=UpperArm > Armand_$ArmRoll=UpperArm+0.5 > Armand_$ForeArm=LowerArm > Armand_$ForeArmRoll=LowerArm+0.5 > Armand_$Hand=Hand',
      ...fingers(
        'Armand_$Hand',
        'Thumb Index Middle Ring Pinky',
        (w, n) => (n ? `Armand_$Hand${w}${n}` : `Armand_$InHand${w}`),
        { palm: true },
      ),
    ],
  },
  unreal: {
    sides: ['l', 'r'],
    chains: [
      '> root=Root > pelvis=Hips > spine_01=Spine > spine_02=Spine+0.5 > spine_03=Chest > spine_04=Chest+0.5 > spine_05=UpperChest > neck_01=Neck > neck_02=Neck+0.5 > head=Head',
      'spine_05 > clavicle_$=Shoulder > upperarm_$=UpperArm > lowerarm_$=LowerArm > hand_$=Hand',
      'pelvis > thigh_$=UpperLeg > calf_$=LowerLeg > foot_$=Foot > ball_$=Toes',
      ...['upperarm=UpperArm', 'lowerarm=LowerArm', 'thigh=UpperLeg', 'calf=LowerLeg'].flatMap((pair) => {
        const [name, bone] = pair.split('=');
        return [1, 2].map((n) => `${name}_$ > ${name}_twist_0${n}_$=${bone}+${n / 3}`);
      }),
      'root > ik_foot_root=!Root > ik_foot_$=!Foot',
      'root > ik_hand_root=!Root > ik_hand_gun=!RightHand > ik_hand_$=!Hand',
      ...fingers(
        'hand_$',
        'thumb index middle ring pinky',
        (w, n) => `${w}_${n ? `0${n}` : 'metacarpal'}_$`,
        { palm: true },
      ),
    ],
  },
  rigify: {
    sides: ['L', 'R'],
    chains: [RIGIFY_SPINE, ...rigifyLimbs('DEF-spine', 'DEF-spine.003', 'DEF-shoulder.$')],
  },
  rigifyDeformOnly: {
    sides: ['L', 'R'],
    namesOnly: true,
    chains: [RIGIFY_SPINE, ...rigifyLimbs('root', 'root', 'root')],
  },
  rigifyWithControls: {
    sides: ['L', 'R'],
    namesOnly: true,
    chains: [
      RIGIFY_SPINE,
      'root > torso=!Spine > hips=!Hips > ORG-spine=!Hips > ORG-spine.001=!Spine > ORG-spine.003=!UpperChest > neck=!Neck > head=!Head',
      'ORG-spine.003 > ORG-shoulder.$=!Shoulder > ORG-upper_arm.$=!UpperArm > ORG-forearm.$=!LowerArm > ORG-hand.$=!Hand',
      'ORG-shoulder.$ > upper_arm_fk.$=!UpperArm > forearm_fk.$=!LowerArm > hand_fk.$=!Hand',
      'ORG-spine > ORG-thigh.$=!UpperLeg > ORG-shin.$=!LowerLeg > ORG-foot.$=!Foot > ORG-toe.$=!Toes',
      'root > foot_ik.$=!Foot > MCH-thigh_ik_target.$=!Foot',
      ...rigifyLimbs('ORG-spine', 'ORG-spine.003', 'ORG-shoulder.$'),
    ],
  },
  vroid: {
    sides: ['L', 'R'],
    chains: [
      '> Root=Root > J_Bip_C_Hips=Hips > J_Bip_C_Spine=Spine > J_Bip_C_Chest=Chest > J_Bip_C_UpperChest=UpperChest > J_Bip_C_Neck=Neck > J_Bip_C_Head=Head',
      'J_Bip_C_Head > J_Adj_$_FaceEye=Eye',
      'J_Bip_C_Head > J_Sec_$_Hair1=Hair+0 > J_Sec_$_Hair2=Hair+0.25 > J_Sec_$_Hair3=Hair+0.5 > J_Sec_$_Hair4=Hair+0.75 > J_Sec_$_Hair5=Hair+1',
      'J_Bip_C_Hips > J_Sec_$_Skirt1=Skirt+0 > J_Sec_$_Skirt2=Skirt+0.5 > J_Sec_$_Skirt3=Skirt+1',
      'J_Bip_C_UpperChest > J_Bip_$_Shoulder=Shoulder > J_Bip_$_UpperArm=UpperArm > J_Bip_$_LowerArm=LowerArm > J_Bip_$_Hand=Hand',
      'J_Bip_C_Hips > J_Bip_$_UpperLeg=UpperLeg > J_Bip_$_LowerLeg=LowerLeg > J_Bip_$_Foot=Foot > J_Bip_$_ToeBase=Toes',
      ...fingers('J_Bip_$_Hand', 'Thumb Index Middle Ring Little', (w, n) => `J_Bip_$_${w}${n}`),
    ],
  },
  biped: {
    sides: ['L', 'R'],
    chains: [
      '> Bip01=Hips+0 > Bip01 Pelvis=Hips > Bip01 Spine=Spine > Bip01 Spine1=Chest > Bip01 Spine2=UpperChest > Bip01 Neck=Neck > Bip01 Head=Head > Bip01 HeadNub=Head+1',
      'Bip01 > Bip01 Footsteps=!Root',
      'Bip01 Spine > Bip01 $ Thigh=UpperLeg > Bip01 $ Calf=LowerLeg > Bip01 $ Foot=Foot > Bip01 $ Toe0=Toes > Bip01 $ Toe0Nub=Toes+1',
      'Bip01 Neck > Bip01 $ Clavicle=Shoulder > Bip01 $ UpperArm=UpperArm > Bip01 $ Forearm=LowerArm > Bip01 $ Hand=Hand',
      'Bip01 $ UpperArm > Bip01 $ ForeTwist=LowerArm+0 > Bip01 $ ForeTwist1=LowerArm+0.5',
      ...fingers('Bip01 $ Hand', '0 1 2 3 4', (w, n) => `Bip01 $ Finger${w}${['', '1', '2', 'Nub'][n - 1]}`, {
        tip: true,
      }),
    ],
  },
  daz: {
    sides: ['l', 'r'],
    chains: [
      '> Genesis8Female=Root > hip=Hips > abdomenLower=Spine > abdomenUpper=Spine+0.5 > chestLower=Chest > chestUpper=UpperChest > neckLower=Neck > neckUpper=Neck+0.5 > head=Head > lowerJaw=Jaw',
      'head > $Eye=Eye',
      'hip > pelvis=Hips+0.1 > $ThighBend=UpperLeg > $ThighTwist=UpperLeg+0.45 > $Shin=LowerLeg > $Foot=Foot > $Toe=Toes > $BigToe=Toes+0.6',
      '$Foot > $Metatarsals=Foot+0.2',
      'chestUpper > $Collar=Shoulder > $ShldrBend=UpperArm > $ShldrTwist=UpperArm+0.45 > $ForearmBend=LowerArm > $ForearmTwist=LowerArm+0.45 > $Hand=Hand',
      ...fingers('$Hand', 'Thumb Index Mid Ring Pinky', (w, n, f) => (n ? `$${w}${n}` : `$Carpal${f}`), {
        palm: true,
      }),
    ],
  },
  characterCreator: {
    sides: ['L', 'R'],
    chains: [
      '> CC_Base_BoneRoot=Root > CC_Base_Hip=Hips > CC_Base_Waist=Spine > CC_Base_Spine01=Chest > CC_Base_Spine02=UpperChest > CC_Base_NeckTwist01=Neck > CC_Base_NeckTwist02=Neck+0.5 > CC_Base_Head=Head > CC_Base_FacialBone=Head+0 > CC_Base_JawRoot=Jaw',
      'CC_Base_FacialBone > CC_Base_$_Eye=Eye',
      'CC_Base_Hip > CC_Base_Pelvis=Hips+0 > CC_Base_$_Thigh=UpperLeg > CC_Base_$_Calf=LowerLeg > CC_Base_$_Foot=Foot > CC_Base_$_ToeBase=Toes > CC_Base_$_BigToe1=Toes+0.6',
      'CC_Base_$_Foot > CC_Base_$_ToeBaseShareBone=Toes+0',
      'CC_Base_$_Calf > CC_Base_$_KneeShareBone=LowerLeg+0',
      'CC_Base_$_Thigh > CC_Base_$_ThighTwist01=UpperLeg+0 > CC_Base_$_ThighTwist02=UpperLeg+0.5',
      'CC_Base_Spine02 > CC_Base_$_Clavicle=Shoulder > CC_Base_$_Upperarm=UpperArm > CC_Base_$_Forearm=LowerArm > CC_Base_$_Hand=Hand',
      'CC_Base_$_Forearm > CC_Base_$_ForearmTwist01=LowerArm+0 > CC_Base_$_ForearmTwist02=LowerArm+0.5',
      ...fingers('CC_Base_$_Hand', 'Thumb Index Mid Ring Pinky', (w, n) => `CC_Base_$_${w}${n}`),
    ],
  },
  smpl: {
    sides: ['L', 'R'],
    chains: [
      '> m_avg_root=Root > m_avg_Pelvis=Hips > m_avg_Spine1=Spine > m_avg_Spine2=Chest > m_avg_Spine3=UpperChest > m_avg_Neck=Neck > m_avg_Head=Head',
      'm_avg_Pelvis > m_avg_$_Hip=UpperLeg > m_avg_$_Knee=LowerLeg > m_avg_$_Ankle=Foot > m_avg_$_Foot=Toes',
      'm_avg_Spine3 > m_avg_$_Collar=Shoulder > m_avg_$_Shoulder=UpperArm > m_avg_$_Elbow=LowerArm > m_avg_$_Wrist=Hand > m_avg_$_Hand=Hand+1',
    ],
  },
  mmd: {
    sides: ['左', '右'],
    chains: [
      '> 全ての親=Root > センター=!Hips > 腰=Hips > 上半身=Spine > 上半身2=Chest > 首=Neck > 頭=Head > $目=Eye',
      '腰 > 下半身=Hips+0.5 > $足=UpperLeg > $ひざ=LowerLeg > $足首=Foot > $つま先=Toes',
      '全ての親 > $足ＩＫ=!Foot > $つま先ＩＫ=!Toes',
      '上半身2 > $肩=Shoulder > $腕=UpperArm > $腕捩=UpperArm+0.6 > $ひじ=LowerArm > $手捩=LowerArm+0.6 > $手首=Hand',
      ...fingers(
        '$手首',
        '親指 人指 中指 薬指 小指',
        (w, n, f) => `$${w}${'０１２３先'[f === 0 && n < 4 ? n - 1 : n]}`,
        { tip: true },
      ),
    ],
  },
  acclaim: {
    sides: ['l', 'r'],
    chains: [
      '> root=Hips > lowerback=Spine > upperback=Chest > thorax=UpperChest > lowerneck=Neck > upperneck=Neck+0.5 > head=Head',
      'root > $hipjoint=Hips+0 > $femur=UpperLeg > $tibia=LowerLeg > $foot=Foot > $toes=Toes',
      'thorax > $clavicle=Shoulder > $humerus=UpperArm > $radius=LowerArm > $wrist=Hand > $hand=Hand+0.4',
    ],
  },
  autoRigPro: {
    sides: ['l', 'r'],
    chains: [
      '> c_traj=Root > root.x=Hips > spine_01.x=Spine > spine_02.x=Chest > neck.x=Neck > head.x=Head',
      'root.x > thigh_stretch.$=UpperLeg > leg_stretch.$=LowerLeg > foot.$=Foot > toes_01.$=Toes',
      'spine_02.x > shoulder.$=Shoulder > arm_stretch.$=UpperArm > forearm_stretch.$=LowerArm > hand.$=Hand',
      'thigh_stretch.$ > thigh_twist.$=UpperLeg+0',
      'leg_stretch.$ > leg_twist.$=LowerLeg+0.5',
      'arm_stretch.$ > c_arm_twist_offset.$=UpperArm+0',
      'forearm_stretch.$ > forearm_twist.$=LowerArm+0.5',
      ...fingers(
        'hand.$',
        'thumb index middle ring pinky',
        (w, n) => (n ? `c_${w}${n}.$` : `c_${w}1_base.$`),
        { palm: true },
      ),
    ],
  },
  makeHuman: {
    sides: ['L', 'R'],
    chains: [
      '> root=Hips > spine05=Spine > spine04=Spine+0.5 > spine03=Chest > spine02=Chest+0.5 > spine01=UpperChest > neck01=Neck > neck02=Neck+0.3 > neck03=Neck+0.6 > head=Head > jaw=Jaw',
      'head > eye.$=Eye',
      'root > pelvis.$=Hips+0 > upperleg01.$=UpperLeg > upperleg02.$=UpperLeg+0.2 > lowerleg01.$=LowerLeg > lowerleg02.$=LowerLeg+0.5 > foot.$=Foot > toe1-1.$=Toes',
      'spine01 > clavicle.$=Shoulder > shoulder01.$=Shoulder+0.6 > upperarm01.$=UpperArm > upperarm02.$=UpperArm+0.3 > lowerarm01.$=LowerArm > lowerarm02.$=LowerArm+0.5 > wrist.$=Hand',
      ...fingers('wrist.$', '1 2 3 4 5', (w, n, f) => (n ? `finger${w}-${n}.$` : `metacarpal${f}.$`), {
        palm: true,
      }),
    ],
  },
  cat: {
    sides: ['L', 'R'],
    chains: [
      '> Base HumanPelvis=Hips > Base HumanSpine1=Spine > Base HumanSpine2=Chest > Base HumanRibcage=UpperChest > Base HumanNeck=Neck > Base HumanHead=Head',
      'Base HumanPelvis > Base Human$LegThigh=UpperLeg > Base Human$LegCalf=LowerLeg > Base Human$LegFoot=Foot > Base Human$LegDigit11=Toes',
      'Base HumanRibcage > Base Human$ArmCollarbone=Shoulder > Base Human$ArmUpperarm=UpperArm > Base Human$ArmForearm=LowerArm > Base Human$ArmPalm=Hand',
      ...fingers('Base Human$ArmPalm', '1 2 3 4 5', (w, n) => `Base Human$ArmDigit${w}${n}`),
    ],
  },
  advancedSkeleton: {
    sides: ['L', 'R'],
    chains: [
      '> DeformationSystem=Root > Root_M=Hips > Spine1_M=Spine > Spine2_M=Chest > Chest_M=UpperChest > Neck_M=Neck > NeckPart1_M=Neck+0.5 > Head_M=Head',
      'Root_M > Hip_$=UpperLeg > HipPart1_$=UpperLeg+0.33 > HipPart2_$=UpperLeg+0.66 > Knee_$=LowerLeg > Ankle_$=Foot > Toes_$=Toes',
      'Chest_M > Scapula_$=Shoulder > Shoulder_$=UpperArm > ShoulderPart1_$=UpperArm+0.5 > Elbow_$=LowerArm > ElbowPart1_$=LowerArm+0.5 > Wrist_$=Hand',
      ...fingers('Wrist_$', 'Thumb Index Middle Ring Pinky', (w, n) => `${w}Finger${n}_$`, { tip: true }),
    ],
  },
  /** Also Perception Neuron's older files, and 100STYLE. */
  xsens: {
    sides: ['Left', 'Right'],
    chains: [
      '> Hips=Hips > Chest=Spine > Chest2=Spine+0.6 > Chest3=Chest > Chest4=UpperChest > Neck=Neck > Head=Head > Head_End=Head+1',
      'Hips > $Hip=UpperLeg > $Knee=LowerLeg > $Ankle=Foot > $Toe=Toes > $Toe_End=Toes+1',
      'Chest4 > $Collar=Shoulder > $Shoulder=UpperArm > $Elbow=LowerArm > $Wrist=Hand > $Wrist_End=Hand+1',
    ],
  },
  synty: {
    sides: ['L', 'R'],
    chains: [
      '> Root=Root > Hips=Hips > Spine_01=Spine > Spine_02=Chest > Spine_03=UpperChest > Neck=Neck > Head=Head',
      'Hips > UpperLeg_$=UpperLeg > LowerLeg_$=LowerLeg > Ankle_$=Foot > Ball_$=Toes > Toes_$=Toes+1',
      'Spine_03 > Clavicle_$=Shoulder > Shoulder_$=UpperArm > Elbow_$=LowerArm > Hand_$=Hand',
    ],
  },
  roblox: {
    sides: ['Left', 'Right'],
    chains: [
      '> HumanoidRootNode=Root > LowerTorso=Hips > UpperTorso=Spine > Head=Head',
      'LowerTorso > $UpperLeg=UpperLeg > $LowerLeg=LowerLeg > $Foot=Foot',
      'UpperTorso > $UpperArm=UpperArm > $LowerArm=LowerArm > $Hand=Hand',
    ],
  },
  xnalara: {
    sides: ['left', 'right'],
    chains: [
      '> root ground=Root > root hips=Hips > spine lower=Spine > spine upper=Chest > head neck lower=Neck > head neck upper=Head',
      'root hips > pelvis=Hips+0 > leg $ thigh=UpperLeg > leg $ knee=LowerLeg > leg $ ankle=Foot > leg $ toes=Toes',
      'spine upper > arm $ shoulder 1=Shoulder > arm $ shoulder 2=UpperArm > arm $ elbow=LowerArm > arm $ wrist=Hand',
    ],
  },
  german: {
    sides: ['links', 'rechts'],
    chains: [
      '> Becken=Hips > Rücken=Spine > Brust=Chest > Hals=Neck > Kopf=Head',
      'Becken > Oberschenkel_$=UpperLeg > Unterschenkel_$=LowerLeg > Fuß_$=Foot > Zehen_$=Toes',
      'Brust > Schulter_$=Shoulder > Oberarm_$=UpperArm > Unterarm_$=LowerArm > Hand_$=Hand',
    ],
  },
  /** Only the required bones. */
  minimal: {
    sides: ['L', 'R'],
    chains: [
      '> body=Hips > back=Spine > head=Head',
      'body > leg1.$=UpperLeg > leg2.$=LowerLeg > foot.$=Foot',
      'back > arm1.$=UpperArm > arm2.$=LowerArm > hand.$=Hand',
    ],
  },
  /** Feet that are IK targets, beside the legs rather than under them. */
  looseFeet: {
    sides: ['L', 'R'],
    chains: [
      '> Bone=Root > Body=Hips > Abdomen=Spine > Torso=Chest > Neck=Neck > Head=Head',
      'Body > UpperLeg.$=UpperLeg > LowerLeg.$=LowerLeg',
      'Bone > Foot.$=Foot > Toes.$=Toes',
      'Bone > PoleTarget.$=!Pole',
      'Torso > Shoulder.$=Shoulder > UpperArm.$=UpperArm > LowerArm.$=LowerArm > Fist.$=Hand',
    ],
  },
};
