// The harnesses' core library: the types that the loader knows by name, and the declarations that the seeds use.
// Nothing runs it, so no method has a body. Rebuild it with corpora/seeds/assemble.sh harnesses/fuzz/core/mscorlib.il.
.assembly mscorlib { .ver 4:0:0:0 }
.module mscorlib.dll

#define NEW ".method public specialname rtspecialname instance void .ctor"
#define METHOD ".method public instance"
#define STATIC ".method public static"
#define VIRTUAL ".method public virtual instance"
#define SLOT ".method public newslot virtual instance"
#define ABSTRACT ".method public newslot abstract virtual instance"
#define NONE "internalcall {}"
#define SUPPLIED "runtime {}"
#define STRUCT ".class public sequential sealed"
#define INTERFACE ".class public interface abstract"
#define VALUE "extends System.ValueType"
#define ENUM "extends System.Enum { .field public specialname rtspecialname int32 value__ }"
#define DELEGATE "extends System.MulticastDelegate"
#define ATTRIBUTE "extends System.Attribute"
#define BYREF_LIKE ".custom instance void System.Runtime.CompilerServices.IsByRefLikeAttribute::.ctor()"

// The roots.

.class public System.Object {
    NEW() NONE
    .method family newslot virtual instance void Finalize() NONE
    SLOT string ToString() NONE
    SLOT bool Equals(object) NONE
    SLOT int32 GetHashCode() NONE
    METHOD class System.Type GetType() NONE
    STATIC bool ReferenceEquals(object, object) NONE
}
.class public abstract System.ValueType extends System.Object {
    VIRTUAL string ToString() NONE
    VIRTUAL bool Equals(object) NONE
    VIRTUAL int32 GetHashCode() NONE
}
.class public abstract System.Enum VALUE implements System.IComparable {
    VIRTUAL string ToString() NONE
    SLOT int32 CompareTo(object) NONE
    METHOD bool HasFlag(class System.Enum) NONE
}
.class public abstract System.Array extends System.Object implements System.ICloneable, System.Collections.IEnumerable {
    SLOT object Clone() NONE
    SLOT class System.Collections.IEnumerator GetEnumerator() NONE
    METHOD int32 get_Length() NONE
    STATIC !!0[] Empty<T>() NONE
}
.class public abstract System.Delegate extends System.Object implements System.ICloneable {
    .field private object target
    .field private native int entry
    SLOT object Clone() NONE
    STATIC class System.Delegate Combine(class System.Delegate, class System.Delegate) NONE
}
.class public abstract System.MulticastDelegate extends System.Delegate {}
.class public abstract System.Attribute extends System.Object { NEW() NONE }
.class public sealed System.String extends System.Object
    implements System.IComparable, class System.IComparable`1<string>, class System.IEquatable`1<string> {
    .field private int32 length
    .field public static initonly string Empty
    VIRTUAL string ToString() NONE
    SLOT int32 CompareTo(object) NONE
    SLOT int32 CompareTo(string) NONE
    SLOT bool Equals(string) NONE
    METHOD int32 get_Length() NONE
    STATIC string Concat(string, string) NONE
}

// Values.

STRUCT System.Void VALUE {}
STRUCT System.Boolean VALUE { .field private bool content }
STRUCT System.Char VALUE { .field private char content }
STRUCT System.SByte VALUE { .field private int8 content }
STRUCT System.Byte VALUE { .field private uint8 content }
STRUCT System.Int16 VALUE { .field private int16 content }
STRUCT System.UInt16 VALUE { .field private uint16 content }
STRUCT System.UInt32 VALUE { .field private uint32 content }
STRUCT System.Int64 VALUE { .field private int64 content }
STRUCT System.UInt64 VALUE { .field private uint64 content }
STRUCT System.Single VALUE { .field private float32 content }
STRUCT System.Double VALUE { .field private float64 content }
STRUCT System.UIntPtr VALUE { .field private native uint content }
STRUCT System.IntPtr VALUE {
    .field private native int content
    STATIC int32 get_Size() NONE
}
STRUCT System.Int32 VALUE implements System.IComparable, class System.IComparable`1<int32>, class System.IEquatable`1<int32> {
    .field private int32 content
    VIRTUAL string ToString() NONE
    SLOT int32 CompareTo(object) NONE
    SLOT int32 CompareTo(int32) NONE
    SLOT bool Equals(int32) NONE
}
STRUCT System.Int128 VALUE { .field private uint64 low .field private uint64 high }
STRUCT System.Decimal VALUE { .field private int32 scale .field private uint32 high .field private uint64 low }
STRUCT System.Guid VALUE { .size 16 .field private int32 first }
STRUCT System.RuntimeTypeHandle VALUE { .field private object content }
STRUCT System.RuntimeFieldHandle VALUE { .field private object content }
STRUCT System.RuntimeMethodHandle VALUE { .field private object content }
STRUCT System.RuntimeArgumentHandle VALUE { BYREF_LIKE .field private native int content }
STRUCT System.TypedReference VALUE { BYREF_LIKE .field private uint8& target .field private native int kind }
STRUCT System.Runtime.InteropServices.HandleRef VALUE { .field private object holder .field private native int handle }
STRUCT System.Nullable`1<valuetype .ctor (System.ValueType) T> VALUE {
    .field private bool present
    .field private !0 content
    NEW(!0) NONE
    METHOD bool get_HasValue() NONE
    METHOD !0 get_Value() NONE
}
.class public auto sealed System.ValueTuple`2<A, B> VALUE { .field public !0 Item1 .field public !1 Item2 NEW(!0, !1) NONE }
STRUCT System.Collections.Generic.KeyValuePair`2<K, V> VALUE { .field private !0 first .field private !1 second }
STRUCT System.Span`1<T> VALUE {
    BYREF_LIKE
    .field private !0& start
    .field private int32 length
    NEW(void*, int32) NONE
    NEW(!0[]) NONE
    METHOD int32 get_Length() NONE
    METHOD !0& get_Item(int32) NONE
}
STRUCT System.ReadOnlySpan`1<T> VALUE {
    BYREF_LIKE
    .field private !0& start
    .field private int32 length
    NEW(void*, int32) NONE
    METHOD int32 get_Length() NONE
    METHOD !0& modreq(System.Runtime.InteropServices.InAttribute) get_Item(int32) NONE
}
STRUCT System.Numerics.Vector`1<T> VALUE {
    .field private uint64 low
    .field private uint64 high
    STATIC valuetype System.Numerics.Vector`1<!0> op_Addition(valuetype System.Numerics.Vector`1<!0>, valuetype System.Numerics.Vector`1<!0>) NONE
}
STRUCT System.Runtime.Intrinsics.Vector128`1<T> VALUE { .field private uint64 low .field private uint64 high }
.class public sealed System.AttributeTargets ENUM
.class public sealed System.Runtime.InteropServices.CallingConvention ENUM
.class public sealed System.Runtime.InteropServices.DllImportSearchPath ENUM

// Interfaces.

INTERFACE System.IAsyncResult {}
INTERFACE System.ICloneable { ABSTRACT object Clone() {} }
INTERFACE System.IDisposable { ABSTRACT void Dispose() {} }
INTERFACE System.IComparable { ABSTRACT int32 CompareTo(object) {} }
INTERFACE System.IComparable`1<-T> { ABSTRACT int32 CompareTo(!0) {} }
INTERFACE System.IEquatable`1<T> { ABSTRACT bool Equals(!0) {} }
INTERFACE System.Runtime.InteropServices.ICustomMarshaler {}
INTERFACE System.Collections.IEnumerator { ABSTRACT bool MoveNext() {} ABSTRACT object get_Current() {} ABSTRACT void Reset() {} }
INTERFACE System.Collections.IEnumerable { ABSTRACT class System.Collections.IEnumerator GetEnumerator() {} }
INTERFACE System.Collections.Generic.IEnumerator`1<+T> implements System.IDisposable, System.Collections.IEnumerator {
    ABSTRACT !0 get_Current() {}
}
INTERFACE System.Collections.Generic.IEnumerable`1<+T> implements System.Collections.IEnumerable {
    ABSTRACT class System.Collections.Generic.IEnumerator`1<!0> GetEnumerator() {}
}
INTERFACE System.Collections.Generic.ICollection`1<T> implements class System.Collections.Generic.IEnumerable`1<!0> {
    ABSTRACT int32 get_Count() {}
}
INTERFACE System.Collections.Generic.IList`1<T> implements class System.Collections.Generic.ICollection`1<!0> {
    ABSTRACT !0 get_Item(int32) {}
}
INTERFACE System.Collections.Generic.IReadOnlyCollection`1<+T> implements class System.Collections.Generic.IEnumerable`1<!0> {
    ABSTRACT int32 get_Count() {}
}
INTERFACE System.Collections.Generic.IReadOnlyList`1<+T> implements class System.Collections.Generic.IReadOnlyCollection`1<!0> {
    ABSTRACT !0 get_Item(int32) {}
}

// Delegates.

.class public sealed System.Action DELEGATE { NEW(object, native int) SUPPLIED SLOT void Invoke() SUPPLIED }
.class public sealed System.Action`1<-T> DELEGATE { NEW(object, native int) SUPPLIED SLOT void Invoke(!0) SUPPLIED }
.class public sealed System.Func`1<+R> DELEGATE { NEW(object, native int) SUPPLIED SLOT !0 Invoke() SUPPLIED }
.class public sealed System.Func`2<-T, +R> DELEGATE { NEW(object, native int) SUPPLIED SLOT !1 Invoke(!0) SUPPLIED }
.class public sealed System.AsyncCallback DELEGATE { NEW(object, native int) SUPPLIED SLOT void Invoke(class System.IAsyncResult) SUPPLIED }
.class public sealed System.EventHandler DELEGATE { NEW(object, native int) SUPPLIED SLOT void Invoke(object, class System.EventArgs) SUPPLIED }

// Classes.

.class public System.EventArgs {}
.class public System.Exception { .field private string message NEW() NONE NEW(string) NONE SLOT string get_Message() NONE }
.class public System.DivideByZeroException extends System.Exception {}
.class public abstract System.IO.Stream {}
.class public sealed System.Text.StringBuilder {}
.class public sealed Microsoft.Win32.SafeHandles.SafeFileHandle {}
.class public abstract System.Collections.Generic.EqualityComparer`1<T> {
    STATIC class System.Collections.Generic.EqualityComparer`1<!0> get_Default() NONE
    ABSTRACT int32 GetHashCode(!0) {}
}
.class public abstract System.Reflection.MemberInfo { ABSTRACT object[] GetCustomAttributes(bool) {} }
.class public abstract System.Reflection.MethodInfo extends System.Reflection.MemberInfo {}
.class public abstract System.Reflection.Assembly {
    STATIC class System.Reflection.Assembly GetExecutingAssembly() NONE
    SLOT class System.IO.Stream GetManifestResourceStream(string) NONE
}
.class public abstract System.Type extends System.Reflection.MemberInfo {
    STATIC class System.Type GetType(string) NONE
    STATIC class System.Type GetTypeFromHandle(valuetype System.RuntimeTypeHandle) NONE
    STATIC bool op_Equality(class System.Type, class System.Type) NONE
    METHOD bool get_IsValueType() NONE
    METHOD class System.Reflection.MemberInfo[] GetMembers() NONE
    METHOD class System.Reflection.MethodInfo GetMethod(string) NONE
}
.class public abstract sealed System.Activator { STATIC object CreateInstance(class System.Type) NONE STATIC !!0 CreateInstance<T>() NONE }
.class public abstract sealed System.Console { STATIC void WriteLine(bool) NONE STATIC void WriteLine(int32) NONE STATIC void WriteLine(string) NONE }
.class public abstract sealed System.Environment { .class nested public sealed SpecialFolder ENUM }
.class public abstract sealed System.Math { STATIC float64 Sqrt(float64) NONE }
.class public abstract sealed System.Threading.Interlocked { STATIC int32 CompareExchange(int32&, int32, int32) NONE }
.class public abstract sealed System.Runtime.InteropServices.Marshal { STATIC int32 SizeOf<T>() NONE }
.class public abstract sealed System.Runtime.CompilerServices.RuntimeHelpers {
    STATIC void InitializeArray(class System.Array, valuetype System.RuntimeFieldHandle) NONE
    STATIC int32 get_OffsetToStringData() NONE
}

// Modifiers and attributes.

.class public abstract sealed System.Runtime.CompilerServices.IsConst {}
.class public abstract sealed System.Runtime.CompilerServices.IsLong {}
.class public abstract sealed System.Runtime.CompilerServices.IsVolatile {}
.class public sealed System.AttributeUsageAttribute ATTRIBUTE { NEW(valuetype System.AttributeTargets) NONE }
.class public sealed System.FlagsAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.ObsoleteAttribute ATTRIBUTE { NEW(string, bool) NONE }
.class public sealed System.ParamArrayAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.ThreadStaticAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.Diagnostics.DebuggableAttribute ATTRIBUTE {
    .class nested public sealed DebuggingModes ENUM
    NEW(valuetype System.Diagnostics.DebuggableAttribute/DebuggingModes) NONE
}
.class public sealed System.Reflection.DefaultMemberAttribute ATTRIBUTE { NEW(string) NONE }
.class public sealed System.Runtime.CompilerServices.InlineArrayAttribute ATTRIBUTE { NEW(int32) NONE }
.class public sealed System.Runtime.CompilerServices.InternalsVisibleToAttribute ATTRIBUTE { NEW(string) NONE }
.class public sealed System.Runtime.CompilerServices.IsByRefLikeAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.Runtime.CompilerServices.PreserveBaseOverridesAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.Runtime.CompilerServices.RuntimeCompatibilityAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.Runtime.InteropServices.DefaultDllImportSearchPathsAttribute ATTRIBUTE {
    NEW(valuetype System.Runtime.InteropServices.DllImportSearchPath) NONE
}
.class public sealed System.Runtime.InteropServices.GuidAttribute ATTRIBUTE { NEW(string) NONE }
.class public sealed System.Runtime.InteropServices.InAttribute ATTRIBUTE { NEW() NONE }
.class public sealed System.Runtime.InteropServices.InterfaceTypeAttribute ATTRIBUTE { NEW(int16) NONE }
.class public sealed System.Runtime.InteropServices.TypeIdentifierAttribute ATTRIBUTE { NEW(string, string) NONE }
.class public sealed System.Runtime.InteropServices.UnmanagedFunctionPointerAttribute ATTRIBUTE {
    NEW(valuetype System.Runtime.InteropServices.CallingConvention) NONE
}
.class public sealed System.Runtime.Versioning.TargetFrameworkAttribute ATTRIBUTE { NEW(string) NONE }
.class public sealed System.Security.Permissions.SecurityPermissionAttribute ATTRIBUTE {}
